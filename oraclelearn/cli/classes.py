"""`oraclelearn classes`."""

import json

import click

from oraclelearn.cli import options


@click.command("classes")
@options.as_json
def command(as_json: bool) -> None:
    """List the concept classes and their options."""
    from oraclelearn.classes import registry

    rows = [
        {"name": name, "spec": registry.usage(name), "description": registry.description(name)}
        for name in registry.CLASSES
    ]
    if as_json:
        click.echo(json.dumps({"classes": rows}))
        return
    for row in rows:
        click.echo(f"{row['spec']}\n    {row['description']}")
    click.echo("csc:…\n    The classes of Decatur, Goldreich and Ron: see `oraclelearn csc --help`.")
    click.echo("\nOptions in brackets may be left out. Sizes are upper bounds.")
