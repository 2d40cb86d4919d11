"""The one training loop."""

from collections.abc import Generator

from topiccli.engines.engine import Engine
from topiccli.errors import RunError
from topiccli.progress import Progress

History = list[tuple[int, float]]
"""(iteration, objective per token) wherever it was measured."""
WINDOW = 5


def iterate(
    engine: Engine, history: History, tolerance: float | None
) -> Generator[Progress, None, None]:
    """Step to the end, adding to `history`. At each record the engine's state can be saved."""
    tolerance = engine.default_tolerance if tolerance is None else tolerance
    while engine.steps < engine.last_step:
        engine.step()
        if (objective := engine.objective) is not None:
            if not abs(objective) < float("inf"):
                raise RunError(
                    "Training lost its numerical footing. Try larger --alpha and --beta."
                )
            history.append((engine.iteration, objective))
            if has_levelled_off(history, tolerance):
                engine.wind_up()
        yield Progress(
            "Training", engine.steps, engine.last_step, history[-1][1] if history else None
        )


def has_levelled_off(history: History, tolerance: float) -> bool:
    """Whether the last few measurements gained under `tolerance` of the objective per iteration."""
    if tolerance == 0 or len(history) <= WINDOW:
        return False
    (then, before), (now, after) = history[-1 - WINDOW], history[-1]
    return after - before <= tolerance * abs(before) * (now - then)
