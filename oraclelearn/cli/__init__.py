"""The command line: argument parsing and display only.

A command's module is imported when the command is named, and imports the library only when it runs.
"""

import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from oraclelearn.errors import InputError, TeacherError, Undecided

COMMANDS = ("learn", "minimize", "dimension", "compare", "classes", "solve", "count", "bench", "csc")

EXIT_BAD_INPUT, EXIT_STOPPED, EXIT_TEACHER_FAILED = 2, 3, 4
EXIT_INTERNAL_ERROR, EXIT_BROKEN_PIPE = 70, 141  # as in sysexits.h, and as a shell reports SIGPIPE


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _exit_codes():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> None:
        with _exit_codes(), _showing_notices():
            super().invoke(ctx)


@contextmanager
def _exit_codes() -> Iterator[None]:
    """Python and click would end these with 1, which is an answer: the target is not in the class."""
    try:
        yield
    except (click.UsageError, click.exceptions.Exit):
        raise
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes once more as it exits
        sys.exit(EXIT_BROKEN_PIPE)
    except (InputError, OSError) as error:
        _fail(str(error), EXIT_BAD_INPUT)
    except TeacherError as error:
        _fail(str(error), EXIT_TEACHER_FAILED)
    except (Undecided, KeyboardInterrupt) as error:
        _fail(str(error) or "interrupted", EXIT_STOPPED)
    except MemoryError:
        _fail("out of memory", EXIT_STOPPED)
    except Exception:
        traceback.print_exc()
        _fail("internal error; please report it with the lines above", EXIT_INTERNAL_ERROR)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(
            f"oraclelearn: {record.getMessage()}", file=sys.stderr
        )  # a progress display may have swapped it


@contextmanager
def _showing_notices() -> Iterator[None]:
    logger, handler = logging.getLogger("oraclelearn"), _Notices()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _fail(message: str, status: int) -> None:
    click.echo(f"oraclelearn: {message}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="oraclelearn")
def main() -> None:
    """Learn the exact formula of a Boolean black box from few queries."""
