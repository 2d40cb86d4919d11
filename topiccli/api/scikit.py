"""What scikit-learn asks of a transformer. It is imported only by calls that it makes itself."""

import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any, Self

import numpy as np

from topiccli.api.frames import pandas_index
from topiccli.api.parameters import Parameters
from topiccli.errors import InputError

_ROUTED = {
    "fit": ("metadata", "vocabulary", "embeddings"),
    "partial_fit": ("metadata", "vocabulary", "embeddings"),
    "transform": ("metadata", "vocabulary", "embeddings"),
    "score": ("metadata", "embeddings"),
}
Request = bool | str | None
"""Whether a method is to be passed a value, or the name under which it comes."""


class Transformer(Parameters):
    _output_kind: str | None = None
    _requests: Mapping[tuple[str, str], Request] = {}  # by method and keyword

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have `transform` give a `pandas` or `polars` data frame, and return the model."""
        if transform not in (None, "default", "pandas", "polars"):
            raise InputError(f"transform cannot be {transform!r}. Use default, pandas or polars.")
        self._output_kind = transform or self._output_kind
        return self

    def _output(self, theta: np.ndarray, X: Any) -> Any:
        """Return θ as `set_output` asks, or else as scikit-learn's `set_config` does."""
        kind = self._output_kind
        if kind is None and "sklearn" in sys.modules:
            kind = sys.modules["sklearn"].get_config()["transform_output"]
        if kind is None or kind == "default":
            return theta
        columns = dict(zip(feature_names(theta.shape[1]), theta.T, strict=True))
        if kind == "pandas":
            return import_module("pandas").DataFrame(columns, index=pandas_index(X))
        return import_module(kind).DataFrame(columns)

    def get_metadata_routing(self) -> Any:
        """Return what a pipeline or search is to pass on. By default that is all it is given."""
        routing = import_module("sklearn.utils.metadata_routing")
        request = routing.MetadataRequest(owner=type(self).__name__)
        for method, keywords in _ROUTED.items():
            for keyword in keywords:
                alias = self._requests.get((method, keyword), True)
                getattr(request, method).add_request(param=keyword, alias=alias)
        return request

    def set_fit_request(self, **requests: Request) -> Self:
        return self._set_requests("fit", requests)

    def set_partial_fit_request(self, **requests: Request) -> Self:
        return self._set_requests("partial_fit", requests)

    def set_transform_request(self, **requests: Request) -> Self:
        return self._set_requests("transform", requests)

    def set_score_request(self, **requests: Request) -> Self:
        return self._set_requests("score", requests)

    def _set_requests(self, method: str, requests: dict[str, Request]) -> Self:
        for keyword, request in requests.items():
            if keyword not in _ROUTED[method]:
                routed = ", ".join(_ROUTED[method])
                raise InputError(f"{method} cannot request '{keyword}', but only {routed}.")
            self._requests = {**self._requests, (method, keyword): request}
        return self

    def __sklearn_clone__(self) -> Self:
        clone = type(self)(**self._given)
        clone._output_kind = self._output_kind
        clone._requests = self._requests
        return clone

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        return utils.Tags(
            estimator_type=None,
            target_tags=utils.TargetTags(required=False),
            transformer_tags=utils.TransformerTags(preserves_dtype=[]),
            input_tags=utils.InputTags(one_d_array=True, sparse=True, string=True, allow_nan=True),
        )


def feature_names(topics: int) -> np.ndarray:
    return np.array([f"topic_{topic}" for topic in range(topics)], object)
