"""The estimators: state and one step each."""
