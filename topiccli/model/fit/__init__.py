"""How well a document fits a model: a score, and its rank among text that the model never saw."""
