"""Views of a model as tables, their writers, the exports and the report."""
