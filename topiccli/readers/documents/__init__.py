"""Readers of running text: plain files, pages, PDFs, mail and subtitles."""
