"""From a text to its tokens.

`tokens.tokenize` is the way in. It cleans and splits each text with a `tokenizer.Tokenizer`, which
draws on `cleaning/` and `languages/`.
"""
