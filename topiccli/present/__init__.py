"""Results for people and programs: views and their writers, figures, the report, the methods."""
