"""Flags, made from the declared settings. Values stay text: the settings convert and check them."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from report_gen.settings.options import OPTIONS, Option

Command = TypeVar("Command", bound=Callable[..., Any])

DRAWING = ("language", "format", "short", "out", "quiet")
EVERY = tuple(key for key, option in OPTIONS.items() if option.flag)

config_flag = click.option("--config", metavar="FILE", help="Settings in TOML; flags win over it.")


def flags(*keys: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for key in reversed(keys):
            command = _flag(OPTIONS[key])(command)
        return command

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed, so that the rest can come from the file."""
    return {key: value for key, value in values.items() if value not in (None, ())}


def _flag(option: Option) -> Callable[[Command], Command]:
    assert option.flag
    if not option.value:
        return click.option(option.flag, option.key, is_flag=True, default=None, help=option.help)
    several = isinstance(option.default, tuple)
    default = ",".join(option.default) if several else option.default
    note = f" [default: {default}]" if default else " Repeatable." if several else ""
    return click.option(
        option.flag, option.key, metavar=option.value, multiple=several, help=option.help + note
    )
