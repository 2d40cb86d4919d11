"""Typer commands and Rich display."""
