"""`oraclelearn csc`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from oraclelearn.cli import options, sweep_options


@click.command("csc")
@click.argument("theorem")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder for the results."
)
@click.option("--only", multiple=True, metavar="SWEEP", help="Run only this sweep. May be repeated.")
@click.option("--trials", type=int, default=20, help="Random targets for each point.")
@sweep_options.workers
@sweep_options.scheduler
@options.timeout
@options.seed
@options.as_json
def command(theorem: str, out: Path, as_json: bool, **settings: Any) -> None:
    """Measure a gap between efficient and unbounded learning.

    THEOREM is a result of Decatur, Goldreich and Ron, "Computational Sample Complexity":

    \b
      1.1  a gap of any size g      1.5  a distribution-free gap
      1.2  the same under noise     1.6  classes with no gap
      1.3  noise widens the gap     2.2  the wire-tap code
      1.4  queries narrow it

    The same command resumes a run that was stopped.
    """
    from oraclelearn.csc import run_experiment
    from oraclelearn.reports import print_table

    report = run_experiment(theorem, out, progress=True, **settings)
    if as_json:
        click.echo(json.dumps(asdict(report)))
        return
    click.echo(f"{report.title}\n")
    print_table(next(iter(report.tables.values())))
    click.echo(f"\n{report.caveat}\nReport: {out / 'report.html'}")
