"""Keeping text from running as a formula when a spreadsheet opens our CSV or TSV."""

from topiccli.folders.csv_text import guard, unguard

__all__ = ["guard", "unguard"]
