"""From a few coded examples to a prior over topics for every document."""
