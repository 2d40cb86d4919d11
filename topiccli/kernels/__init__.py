"""Compiled loops and portable arithmetic: arrays in, arrays out."""
