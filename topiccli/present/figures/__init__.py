"""Figures for a paper or a slide, drawn with matplotlib."""
