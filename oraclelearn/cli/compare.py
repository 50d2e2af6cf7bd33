"""`oraclelearn compare`."""

import json
from pathlib import Path
from typing import Any

import click

from oraclelearn.cli import options


def _words(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [word.strip() for word in text.split(",") if word.strip()]


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(word) for word in _words(context, option, text) or ()]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of whole numbers") from None


@click.command("compare")
@click.option("--class", "concepts", required=True, multiple=True, metavar="SPEC", help="Repeat it for more.")
@click.option("--inputs", metavar="N,N,…", callback=_numbers, help="Unless the class fixes the number.")
@click.option("--protocols", metavar="P,P,…", default="mem,eq,mem+eq,sub,sup,sub+sup", callback=_words)
@click.option(
    "--learners",
    metavar="L,L,…",
    default="general",
    callback=_words,
    help="Also cdnf, cegis, distinguishing, or an engine: exact, hash, sample.",
)
@click.option(
    "--teachers",
    metavar="T,T,…",
    callback=_words,
    help="Of random, least, adversary, optimal.  [default: random, and adversary for a small class]",
)
@click.option("--hypotheses", metavar="SPEC", help="What queries may propose.  [default: the class]")
@click.option("--seeds", metavar="N", default=10, help="Runs of each setting.")
@options.seed
@click.option("--timeout", metavar="SECONDS", default=20.0, help="For each run.")
@click.option("--max-queries", metavar="N", default=5000, help="For each run.")
@click.option("--workers", metavar="N", type=int, help="Local processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for report.html, CSV files and plots. Runs that it holds are not repeated.",
)
@options.as_json
def command(as_json: bool, **settings: Any) -> None:
    """Measure how many queries a class takes under each protocol.

    \b
      oraclelearn compare --class dnf:terms=2 --inputs 6 --out report
      oraclelearn compare --class parity --inputs 4,6,8 --protocols mem,eq --learners general,cegis
    """
    from oraclelearn.analysis.compare import compare, report
    from oraclelearn.reports import print_table

    comparison = compare(progress=True, **settings)
    page = settings["out"] and str(settings["out"] / "report.html")
    if as_json:
        click.echo(json.dumps(comparison.as_dict() | {"report": page}))
        return
    for problem in comparison.distinct("problem"):
        click.echo(report.heading(problem))
        for rows in filter(None, (report.table(comparison, problem), report.unfinished(comparison, problem))):
            click.echo()
            print_table(rows)
        click.echo("\n".join(["", *report.verdicts(comparison, problem), ""]))
    if page:
        click.echo(f"The report is {page}")
