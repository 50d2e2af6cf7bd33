"""Options of the commands that run sweeps."""

from collections.abc import Callable
from typing import Any

import click

workers = click.option(
    "--workers", metavar="N", type=click.IntRange(min=1), help="Local processes.  [default: one a core]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def listed(
    flag: str, metavar: str, item: click.ParamType = click.STRING, **settings: Any
) -> Callable[..., Any]:
    """An option whose values are separated by commas."""

    def split(context: click.Context, option: click.Parameter, text: str | None) -> list[Any] | None:
        if text is None:
            return None
        if words := [word.strip() for word in text.split(",") if word.strip()]:
            return [item.convert(word, option, context) for word in words]
        raise click.BadParameter("the list is empty")

    return click.option(flag, metavar=f"{metavar},…", callback=split, **settings)
