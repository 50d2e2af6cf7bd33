"""`oraclelearn learn`."""

import json
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from oraclelearn.cli import EXIT_STOPPED, options, sweep_options

if TYPE_CHECKING:
    from oraclelearn.session.result import Result

_CHANCE = click.FloatRange(0, 1, min_open=True, max_open=True)
_SECONDS = click.FloatRange(min=0, min_open=True)


class _Remembering(click.Command):
    """Keeps its arguments as typed, to print the command that resumes a run."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        return super().parse_args(ctx, args)


@click.command(cls=_Remembering)
@click.argument("target", required=False)
@click.option("--run", metavar="CMD", help="Run CMD once a query, with some of the flags. True if it fails.")
@click.option("--flags", metavar="A,B,…", help="The flags for --run. They replace {flags}, or go last.")
@click.option("--flags-from", metavar="FILE", help="Flags for --run, one a line.")
@click.option("--flag", metavar="FLAG", multiple=True, help="One more flag, which may hold commas or blanks.")
@click.option(
    "--option",
    metavar="NAME=A,B,…",
    multiple=True,
    help="Values or 1..64, default first. Each is an argument, or replaces {NAME}.",
)
@click.option("--options", metavar="FILE", help="Options and their constraints, as a PICT model.")
@click.option("--valid", metavar="EXPRESSION", help="Run only configurations where this holds.")
@click.option("--failing", metavar="'ARGS'", multiple=True, help="Arguments that are known to fail.")
@click.option("--passing", metavar="'ARGS'", multiple=True, help="Arguments that are known to pass.")
@click.option("--first", is_flag=True, help="End at the first minimal failing configuration.")
@click.option(
    "--strength", metavar="T", type=click.IntRange(min=1), help="End once each mix of T settings was tried."
)
@click.option("--output-matches", metavar="REGEX", help="A run fails only if its output or errors match.")
@click.option(
    "--exit-status", metavar="N", type=click.IntRange(0, 255), multiple=True, help="Only with this status."
)
@click.option("--slower-than", metavar="SECONDS", type=_SECONDS, help="Only if it takes longer.")
@click.option("--skip-other-failures", is_flag=True, help="Skip runs that fail without meeting those three.")
@click.option("--labels", is_flag=True, help="Learn when each line of standard output appears.")
@click.option("--oracle", metavar="CMD", help="A program that turns lines of input bits into output bits.")
@click.option("--teacher", metavar="CMD", help="A program that answers queries as JSON lines.")
@click.option("--inputs", metavar="N|A,B,…", help="The number of inputs, or their names.")
@click.option("--outputs", metavar="N|A,B,…", help="Those of an --oracle; by default, as it first answers.")
@click.option("--class", "concepts", metavar="SPEC", default="dnf", help="See `oraclelearn classes`.")
@click.option("--hypotheses", metavar="SPEC", help="The class that queries come from, if a larger one.")
@click.option(
    "--protocol",
    metavar="SUM",
    default="mem+eq",
    help="Any of mem, eq, sub, sup, proj-eq, disjoint, exhaustive, restricted-TYPE, joined by '+'.",
)
@click.option("--cost", metavar="TYPE=N", multiple=True, help="What a type of query costs, as in eq=10.")
@click.option("--engine", metavar="NAME", default="auto", help="auto, exact, hash, paper or sample.")
@click.option(
    "--learner",
    metavar="NAME",
    default="general",
    help="Or cdnf, cdnf-complement, cegis, distinguishing, projective.",
)
@click.option("--solver", metavar="NAME", help="The SAT back end; see `oraclelearn solve --help`.")
@click.option("--only", metavar="OUTPUT", help="Learn one output, by name or by position from 0.")
@click.option(
    "-o", "--output", "files", metavar="FILE", multiple=True, help="Write the function, or a .html report."
)
@click.option("--journal", metavar="FILE", help="Keep each answer in FILE, and resume if it exists.")
@click.option("--no-journal", is_flag=True, help="Do not start a journal for a program.")
@click.option("--examples", metavar="FILE", help="Answers that are known already, as PLA or CSV.")
@click.option("--max-queries", metavar="N", type=click.IntRange(min=0), help="Stop after N queries.")
@options.timeout
@click.option("--query-timeout", metavar="SECONDS", type=_SECONDS, help="For one query.  [default: 3600]")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(min=1), help="Make N runs at once; see {job}, {tmp}."
)
@sweep_options.scheduler
@click.option("--repeat", metavar="N", type=click.IntRange(min=1), help="Take the majority of N runs.")
@click.option("--crash-is-true", is_flag=True, help="A --run that a signal ends counts as failing.")
@click.option("--hang-is-true", is_flag=True, help="A --run past --query-timeout counts as failing.")
@click.option("--epsilon", metavar="E", type=_CHANCE, help="End with a random test that may miss this error.")
@click.option(
    "--delta",
    metavar="D",
    type=click.FloatRange(0, 1, max_open=True),
    help="The chance that it misses more, or that an estimate of --engine paper is off.",
)
@click.option("--check/--no-check", default=True, help="Confirm or check the result.")
@click.option(
    "--counterexamples",
    type=click.Choice(["random", "least"]),
    default="random",
    help="Those that a file or an expression gives.",
)
@options.seed
@click.option("--trace", is_flag=True, help="Show each query on standard error.")
@options.as_json
def command(
    files: tuple[str, ...],
    journal: str | None,
    no_journal: bool,
    cost: tuple[str, ...],
    trace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn the formula of a file, an expression or a program.

    \b
      oraclelearn learn adder.blif -o adder.pla
      oraclelearn learn '(a & ~b) | c' --class dnf:terms=2 --trace
      oraclelearn learn --run ./test.sh --flags --lto,--o3,--no-inline
      oraclelearn learn --run 'make -B -j{n} check' --option n=1..16 --option cc=CC=gcc,CC=clang
      oraclelearn learn --run 'make -B CFLAGS="{flags}"' --flags -O2,-flto,-DNDEBUG
      oraclelearn learn --oracle ./box --inputs 20

    Exits with 0 if the result is proved, identified, tested or found, 1 if the target is not in the class,
    2 on bad input, 3 if it stopped early and 4 if the teacher failed.
    """
    from oraclelearn.cli.learn_progress import Reporter
    from oraclelearn.cli.learn_target import make_target, new_journal, parse_costs
    from oraclelearn.cli.output_files import refuse_overwriting
    from oraclelearn.formats import Netlist, check_output
    from oraclelearn.formats.files import check_writable
    from oraclelearn.learning import learn
    from oraclelearn.session.result import is_page
    from oraclelearn.teachers.children import handling_termination
    from oraclesolvers.limits import patience, time_limit

    refuse_overwriting(files, [journal, *_files_read(settings)])
    with time_limit(settings["timeout"]):
        target = make_target(settings)
        settings["timeout"] = patience()
    for file in files:
        check_writable(file) if is_page(file) else check_output(file, len(target.input_names))
    settings |= {name: list(settings[name]) or None for name in ("failing", "passing")}
    if journal and no_journal:
        raise click.UsageError("--journal and --no-journal exclude each other")
    with ExitStack() as stack:
        stack.enter_context(handling_termination(signal.default_int_handler))  # as Ctrl-C
        greeting = None
        if not (journal or no_journal or isinstance(target, Netlist)):
            journal = stack.enter_context(new_journal())
            words = ["oraclelearn", "learn", "--journal", journal, *click.get_current_context().meta["typed"]]
            greeting = f"Answers are kept as they arrive. To resume:\n  {shlex.join(words)}"
        reporter = Reporter(target, trace, greeting)
        stack.enter_context(reporter.showing())
        settings |= {
            "on_round": reporter.on_round,
            "on_progress": reporter.on_progress,
            "on_run": reporter.on_run,
        }
        result = learn(target, journal=journal, costs=parse_costs(cost), **settings)
    click.echo(json.dumps(result.as_dict() | {"journal": journal}) if as_json else result)
    written = _write(result, files)
    sys.exit(result.status.exit_code or (0 if written else EXIT_STOPPED))


def _files_read(settings: dict[str, Any]) -> list[str | None]:
    from oraclelearn.cli.output_files import named_in_commands, named_in_specs

    return [
        *(settings[name] for name in ("target", "examples", "flags_from", "options")),
        *named_in_specs(settings["concepts"], settings["hypotheses"]),
        *named_in_commands(settings["run"], settings["oracle"], settings["teacher"]),
    ]


def _write(result: "Result", files: Sequence[str]) -> bool:
    from oraclelearn.cli.output_files import save_files
    from oraclelearn.session.result import is_page

    found, outputs = sum(output.circuit is not None for output in result.outputs), len(result.outputs)
    netlists = [file for file in files if not is_page(file)]
    if netlists and found < outputs:
        click.echo(f"{', '.join(netlists)}: {found} of {outputs} outputs had a formula to write", err=True)
    possible = [file for file in files if found or is_page(file)]
    written = save_files(result.save, possible, result.status if result.status.exit_code else None)
    return written and len(possible) == len(files)
