"""From files to documents.

`sources.find_sources` lists the files of an input, each with a kind from `registry.KINDS`.
`reader.Reader` opens one as a `stream.Stream`, and hands that to its kind's module in `documents/`
or `tables/`.
"""
