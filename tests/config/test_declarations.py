"""What the fields say is consistent, and every list that is made from them follows."""

from typing import get_args

import typer

from topiccli.cli.app import make_app
from topiccli.cli.flags import is_switch
from topiccli.config.settings import ABOUT, AlgorithmName, Config, keys_where
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.messages import command_line, option

COMMANDS = typer.main.get_command(make_app()).commands


def flags_of(command):
    return {flag for each in COMMANDS[command].params for flag in each.opts}


def test_fields_name_only_what_exists():
    assert set(get_args(AlgorithmName)) == set(ALGORITHMS)
    for key, about in ABOUT.items():
        assert set(about.excludes) <= set(ABOUT), key
        assert set(about.algorithms or ()) <= set(ALGORITHMS), key
        assert bool(about.metavar) != is_switch(key), key


def test_a_message_names_a_flag_that_each_of_its_commands_has():
    with command_line():
        for key, about in ABOUT.items():
            for command in about.commands:
                assert option(key) in flags_of(command)
                if not about.metavar:
                    assert option(key, False) in flags_of(command)


def test_help_takes_the_default_from_the_field():
    helps = {each.name: each.help for each in COMMANDS["train"].params}
    assert helps["max_words"].endswith(f"Default: {Config().vocabulary.max_words}.")
    assert not [
        key for key in keys_where(lambda about: "Default" in about.help) if Config().get(key)
    ]
