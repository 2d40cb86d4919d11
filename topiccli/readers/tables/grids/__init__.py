"""Tables whose rows are bare cells below a header: CSV and its kin, and workbooks."""
