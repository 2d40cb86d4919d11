"""A model's settings as scikit-learn's parameters, with those that were given kept apart."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Self

from topiccli.config.loading import check_keys, given_settings
from topiccli.config.settings import ABOUT, Config

Arguments = ParamSpec("Arguments")
_DEFAULTS = {key: Config().get(key) for key in ABOUT} | {"config": None, "threads": None}


def keeps_given(init: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Make a constructor set only the arguments that its caller wrote.

    The others may then come from a config file or an earlier model, though the signature shows
    their defaults.
    """
    signature = inspect.signature(init)

    @wraps(init)
    def set_given(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        check_keys(key for key in kwargs if key not in _DEFAULTS)
        given = signature.bind(*args, **kwargs).arguments
        self = given.pop("self")
        self._given = given

    return set_given


class Parameters:
    _given: dict[str, Any]  # as the user wrote them, which scikit-learn's `clone` relies on

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return every keyword with its given or default value."""
        return _DEFAULTS | self._given

    def set_params(self, **settings: Any) -> Self:
        """Give keywords for the next fit, and return the model."""
        check_keys(key for key in settings if key not in _DEFAULTS)
        self._given = self._given | settings
        return self

    def _keywords(self) -> dict[str, Any]:
        return {key: value for key, value in self._given.items() if key in ABOUT}

    def _settings(self) -> dict[str, Any]:
        """Return the checked settings of the keywords and the config file."""
        return given_settings(self._given.get("config"), self._keywords())

    def __getattr__(self, name: str) -> Any:
        if name in _DEFAULTS:
            return self.get_params()[name]
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _DEFAULTS:
            self.set_params(**{name: value})
        else:
            super().__setattr__(name, value)
