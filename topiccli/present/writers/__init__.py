"""Tables as text, workbooks and the files of other tools."""
