"""Compiled loops and portable arithmetic: arrays in, arrays out.

Words that the kernels share:

    lanes   a vector of `LANES` float32 numbers, on which one operation works at once
    width   the number of topics rounded up to whole lanes; every row of a table is this long
    cell    one word of one document with its count, or one entry of a table
    stream  one of `LANES` runs of tokens, which the dense sweep draws side by side

A kernel writes only to arrays, or rows of them, that no other thread uses until it has returned.
Threads meet in Python alone, at its locks and queues, so no kernel depends on the order in which
a CPU makes stores visible.

An `@intrinsic` is written in LLVM's terms, by the `emit` function inside it. Its first parameter is
numba's own, and kernels call it without that one.
"""
