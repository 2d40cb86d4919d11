"""The HTML report: its content, and the page, style and scripts that show it."""
