"""Threads, processes, Dask, memory and optional libraries."""
