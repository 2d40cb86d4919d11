"""The failures that users meet. Each message names the file or key, the cause and the fix."""


class TopiccliError(Exception):
    """Base of every error that topiccli raises on purpose."""


class InputError(TopiccliError):
    """Bad usage, settings or input."""


class RunError(TopiccliError):
    """The request was sound but the run failed."""


class RejectedError(TopiccliError):
    """A quality gate or a verification said no."""


class BusyError(TopiccliError):
    """Another run holds the output."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised the way Python raises SIGINT."""
