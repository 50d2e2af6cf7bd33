"""`oraclelearn compare`."""

import json
from pathlib import Path
from typing import Any

import click

from oraclelearn.cli import options, sweep_options


@click.command("compare")
@click.option("--class", "concepts", required=True, multiple=True, metavar="SPEC", help="Repeat it for more.")
@sweep_options.listed("--inputs", "N", click.INT, help="Unless the class fixes the number.")
@sweep_options.listed("--protocols", "P", default="mem,eq,mem+eq,sub,sup,sub+sup")
@sweep_options.listed(
    "--learners",
    "L",
    default="general",
    help="Also cdnf, cegis, distinguishing, or an engine: exact, hash, paper, sample.",
)
@sweep_options.listed(
    "--teachers",
    "T",
    help="Of random, least, adversary, optimal.  [default: random, and adversary for a small class]",
)
@click.option("--hypotheses", metavar="SPEC", help="What queries may propose.  [default: the class]")
@click.option("--seeds", metavar="N", default=10, help="Runs of each setting.")
@options.seed
@click.option("--timeout", metavar="SECONDS", default=20.0, help="For each run.")
@click.option("--max-queries", metavar="N", default=5000, help="For each run.")
@sweep_options.workers
@sweep_options.scheduler
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for report.html, CSV files and plots. Its earlier runs are reused, and shown too.",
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
        remarks = [*report.verdicts(comparison, problem), *report.missing_bounds(comparison, problem)]
        click.echo("\n".join(["", *remarks, ""]))
    if page:
        click.echo(f"The report is {page}")
