"""`learn`: open a target, and let it answer a session until that is over."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, Literal

from oraclelearn.domain import Domain, Inputs
from oraclelearn.errors import InputError, TeacherError, Undecided
from oraclelearn.formats.text import located
from oraclelearn.session.drivers import Parallel, answer_in_turn, workers
from oraclelearn.session.exchange import Exchange
from oraclelearn.session.outcome import Status
from oraclelearn.session.planning import black_box_ports
from oraclelearn.session.result import Result
from oraclelearn.session.settings import Settings
from oraclelearn.teachers.base import Teacher
from oraclelearn.teachers.binding import inputs_of
from oraclelearn.teachers.circuit import CircuitTeacher
from oraclelearn.teachers.function import FunctionTeacher
from oraclelearn.teachers.invocation import Invocation
from oraclelearn.teachers.targets import open_target
from oraclesolvers.limits import time_limit


def learn(
    target: Any,
    *,
    inputs: Inputs | None = None,
    outputs: int | Sequence[str] | None = None,
    vectorized: bool = False,
    counterexamples: Literal["random", "least"] = "random",
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Result:
    """Learn the formula of a target through counted queries.

    Raises InputError on bad input, and TeacherError if the teacher fails or contradicts itself.
    On Ctrl-C the result is `stopped`.

    target: a file, an expression, a function, a Netlist, a Circuit, a PyEDA object or a Teacher.
    inputs: a number of flags, their names, or a mapping from options to their values, default first.
    outputs: a function's, as a number or as names.
    vectorized: whether a function takes a matrix with a row for each point.
    counterexamples: those that a file or an expression gives.
    jobs: how many runs go at once: in threads, by an `executor`, or on the Dask cluster at `scheduler`.
        With either of those it defaults to their size."""
    chosen = Settings(**settings)
    with time_limit(chosen.timeout), ExitStack() as stack:
        try:
            teacher = _teacher(target, inputs, outputs, vectorized, counterexamples, chosen)
            chosen, parallel = _with_configurations(chosen, teacher), None
            stack.enter_context(teacher.running())
            session = stack.enter_context(closing(Exchange(teacher, chosen)))
        except Undecided as stop:
            return Result(Status.STOPPED, f"{stop} while the target was read", (), Domain(()))
        try:
            with workers(teacher, jobs, executor, scheduler) as (pool, slots):
                if pool is None:
                    answer_in_turn(session, teacher)
                else:
                    (parallel := Parallel(session, teacher, pool, slots)).answer()
        except (Undecided, KeyboardInterrupt) as stop:
            session.stop = stop
        except TeacherError as error:
            error.answers = session.observations.answers()
            if not (session.out and all(request.afresh for request in session.out)):
                raise
            session.forgo_fresh_runs(str(error).partition("\n")[0])
        result = session.result()
        if parallel:
            result = replace(result, note=result.note + parallel.watch.caveat)
        return result.doubted(doubt) if (doubt := teacher.doubt()) else result


learn.__doc__ = f"{learn.__doc__}{Settings.__doc__}"


def _teacher(
    target: Any,
    inputs: Inputs | None,
    outputs: int | Sequence[str] | None,
    vectorized: bool,
    counterexamples: str,
    settings: Settings,
) -> Teacher:
    if counterexamples not in ("random", "least"):
        raise InputError(f"counterexamples are 'random' or 'least', not {counterexamples!r}")
    if isinstance(target, Teacher):
        given = None if inputs is None else Domain.of(inputs)
        if given and given != target.domain and not (given.is_flags and given.bits == target.inputs):
            raise InputError(f"the teacher has {target.inputs} inputs, which `inputs` cannot change")
        return target
    if netlist := open_target(target, inputs):
        if outputs is not None:
            raise InputError("`outputs` is for functions; to learn one output of this target, use `only`")
        domain = Domain.of(inputs) if isinstance(inputs, Mapping) else Domain.flags(netlist.input_names)
        least, seed = counterexamples == "least", int(settings.seed)
        return CircuitTeacher(netlist, domain.where(settings.valid), least=least, seed=seed)
    if not callable(target):
        raise InputError(
            f"a target is a file, an expression, a function, a circuit or a Teacher, not {target!r:.80}"
        )
    inputs, outputs = black_box_ports(inputs_of(target, inputs), outputs, settings.concepts)
    return FunctionTeacher(target, inputs, outputs, vectorized=vectorized)


def _with_configurations(settings: Settings, teacher: Teacher) -> Settings:
    """`failing` and `passing` may be given as arguments."""
    reader = teacher.invocation or Invocation(teacher.domain)

    def read(name: str, known: Any) -> Any:
        if isinstance(known, list | tuple):
            return [read(name, one) for one in known]
        with located(f"in the {name} configuration"):
            return reader.read(known) if isinstance(known, str) else known

    return replace(
        settings, failing=read("failing", settings.failing), passing=read("passing", settings.passing)
    )
