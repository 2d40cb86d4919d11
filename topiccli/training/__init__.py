"""From a corpus to a model: the request, the fit, the gate and edits."""
