"""`oraclelearn solve`."""

import json
import sys

import click

from oraclelearn.cli import options

_ANSWERS = {"true": ("SATISFIABLE", 10), "false": ("UNSATISFIABLE", 20), "unknown": ("UNKNOWN", 0)}


@click.command("solve")
@click.argument("file")
@click.option(
    "--solver",
    metavar="NAME",
    help="A SAT back end such as kissat or cryptominisat, depqbf, dimacs:COMMAND or qdimacs:COMMAND.",
)
@options.timeout
@options.as_json
def command(file: str, solver: str | None, timeout: float | None, as_json: bool) -> None:
    """Decide a DIMACS, QDIMACS or QCIR file.

    Prints an `s` line, and `v` lines with a model or the winning move of the outer quantifier block.
    Exits 10 if true or satisfiable, 20 if not, and 0 if unknown.
    """
    from oraclesolvers.solving import solve

    solution = solve(file, solver, timeout)
    answer, status = _ANSWERS[solution.verdict.value]
    if as_json:
        fields = {"result": solution.verdict.value, "witness": solution.witness, "reason": solution.reason}
        click.echo(json.dumps(fields))
    else:
        lines = [f"c {solution.reason}"] if solution.reason else []
        lines.append(f"s {answer}")
        literals = [name if value else f"-{name}" for name, value in solution.witness.items()]
        literals += ["0"] if literals else []
        lines += (f"v {' '.join(literals[at : at + 16])}" for at in range(0, len(literals), 16))
        click.echo("\n".join(lines))
    sys.exit(status)
