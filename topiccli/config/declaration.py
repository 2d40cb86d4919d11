"""What a field of `settings.py` can say about its setting."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any

from msgspec import Struct

TRAINING_COMMANDS = ("train", "sweep")
TEXT_COMMANDS = ("prepare", *TRAINING_COMMANDS)


class Inheritance(Enum):
    """What `--from` and `--update` do with the earlier model's value."""

    NONE = auto()  # It belongs to one run.
    UNLESS_GIVEN = auto()
    FIXED_BY_UPDATE = auto()  # `--from` takes another value, and `--update` refuses one.
    FIXED = auto()  # Both refuse another value.


class About(Struct, frozen=True):
    """All that is known of a setting, besides its name, type and default."""

    # How it is given. The flag is the field's name with hyphens, and a switch also has `--no-`.
    help: str
    metavar: str = ""
    short_flag: str | None = None
    panel: str = ""
    is_in_help: bool = True  # Otherwise only the reference lists its flag.
    is_repeatable: bool = False
    read: Callable[[Any], Any] | None = None  # turns a value as people write it into its type
    is_verbatim: bool = False  # `--set` does not read its brackets as YAML.
    takes_auto: bool = False  # The word `auto` gives AUTO, and a range a `TopicRange`.
    takes_array: bool = False  # Python may give an array in place of a file.

    # What its value is
    is_path: bool = False  # In a list, an entry may be a language code instead.
    ignores_case: bool = False

    # Where it has an effect. Elsewhere a given value is refused, and an inherited one is let go.
    commands: tuple[str, ...] = TRAINING_COMMANDS
    algorithms: tuple[str, ...] | None = None  # None is all of them.
    harmless_value: Any = None  # a value besides the default that every algorithm accepts
    excludes: tuple[str, ...] = ()
    needs_update: bool = False
    needs_text: bool = False  # Counts will not do.
    needs_files: bool = False  # Python's lists and data frames will not do.

    # What lasts
    inheritance: Inheritance = Inheritance.UNLESS_GIVEN
    is_per_algorithm: bool = False  # It is not inherited by another algorithm.
    is_open_for_new_text: bool = False  # `infer`, `evaluate` and `edit` take another value.

    # What is said of it
    is_method: bool = True  # The methods paragraph must mention it.


# The usual kinds of setting. Each takes the arguments of `About`.
reading = partial(
    About,
    panel="Reading text",
    commands=(*TEXT_COMMANDS, "infer", "alerts", "evaluate", "edit"),
    needs_files=True,
    is_open_for_new_text=True,
)
joining = partial(
    About,
    panel="Reading text",
    commands=(*TEXT_COMMANDS, "infer", "alerts", "evaluate"),
    inheritance=Inheritance.NONE,
    is_method=False,
)
words = partial(
    About, panel="Words", commands=TEXT_COMMANDS, inheritance=Inheritance.FIXED_BY_UPDATE
)
modeling = partial(About, panel="Model", inheritance=Inheritance.FIXED_BY_UPDATE)
training = partial(About, panel="Model")
gating = partial(About, commands=("train",), is_in_help=False, inheritance=Inheritance.NONE)
