"""Compiled loops and portable arithmetic: arrays in, arrays out.

Words that the kernels share:

    lanes   a vector of `LANES` float32 numbers, on which one operation works at once
    width   the number of topics rounded up to whole lanes; every row of a table is this long
    cell    one word of one document with its count, or one entry of a table
    block   the tokens of one group of documents and one group of words
    round   the blocks that threads sample at once, as they share no document and no word
    stream  one of up to `LANES` runs of a block's tokens, which the dense sweep draws side by side

An `@intrinsic` is written in LLVM's terms, by the `emit` function inside it. Its first parameter is
numba's own, and kernels call it without that one.
"""
