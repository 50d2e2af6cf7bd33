"""The command line: argument parsing and display only.

A command's module is imported when the command is named, and imports the library only when it runs.
"""

import sys
from importlib import import_module

import click

from oraclelearn.errors import InputError, TeacherError, Undecided

COMMANDS = ("learn", "minimize", "dimension", "compare", "classes", "solve", "count", "bench", "csc")

EXIT_BAD_INPUT, EXIT_STOPPED, EXIT_TEACHER_FAILED = 2, 3, 4


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of its output has gone
        except (InputError, OSError) as error:
            _fail(str(error), EXIT_BAD_INPUT)
        except TeacherError as error:
            _fail(str(error), EXIT_TEACHER_FAILED)
        except (Undecided, KeyboardInterrupt) as error:
            _fail(str(error) or "interrupted", EXIT_STOPPED)


def _fail(message: str, status: int) -> None:
    click.echo(f"oraclelearn: {message}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="oraclelearn")
def main() -> None:
    """Learn the exact formula of a Boolean black box from as few queries as information allows."""
