"""The runs of a race: judged against what is known and against each other, and scored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, TypeVar

from oraclelearn.reports import to_html

STATUSES = ("solved", "wrong", "disputed", "unverified", "timeout", "memout", "crash", "unknown", "error")
VIRTUAL_BEST = "virtual best"

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Run:
    file: str
    family: str
    kind: str
    solver: str
    status: str  # one of STATUSES, or "answered" until it is judged; "error" means that it could not be run
    answer: str = ""
    expected: str = "unknown"
    verified: bool = False  # its model, winning move or proof was checked
    detail: str = ""
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    peak_megabytes: float = 0.0
    harness_seconds: float = 0.0  # reading the file, and starting and clearing up the process
    check_seconds: float = 0.0
    epsilon: float = 0.0
    version: str = ""
    machine: str = ""

    @property
    def interval(self) -> tuple[Decimal, Decimal]:
        """The values that the answer allows. Decimals, since counts outgrow floats."""
        value = _number(self.answer)
        factor = 1 + Decimal(str(self.epsilon))
        return (value / factor, value * factor) if self.epsilon and self.answer.isdigit() else (value, value)


def _number(answer: str) -> Decimal:
    return Decimal({"true": "1", "false": "0"}.get(answer, answer))


def grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups


def judge(runs: Iterable[Run], controls: Iterable[Run] = ()) -> list[Run]:
    """Each answer becomes solved, wrong, disputed or unverified.

    An answer that nothing backs is taken on trust, unless its solver has forfeited that on this kind of file.
    """
    runs = list(runs)
    forfeits = {(run.solver, run.kind): why for run in _judge_each_file(runs) if (why := _forfeit(run))}
    for run in controls:
        if run.answer != run.expected:
            why = f"gave only this answer, and missed a tiny formula that is {run.expected}"
            forfeits.setdefault((run.solver, run.kind), why)

    def doubted(run: Run) -> Run:
        if run.status == "answered" and not run.verified and (why := forfeits.get((run.solver, run.kind))):
            return replace(run, status="unverified", detail=f"nothing backs it, and the solver {why}")
        return run

    return _judge_each_file(map(doubted, runs))


def _forfeit(run: Run) -> str:
    """A sound estimate is wrong now and then, and sound QBF solvers do not always show a move."""
    if run.status == "wrong" and not run.epsilon:
        return f"was wrong on {run.file}"
    return f"showed no model of {run.file}" * (run.status == "unverified" and run.kind.endswith("cnf"))


def _judge_each_file(runs: Iterable[Run]) -> list[Run]:
    return [run for same in grouped(runs, lambda run: (run.file, run.kind)).values() for run in _judge(same)]


def _judge(runs: Sequence[Run]) -> Iterator[Run]:
    """A verified answer outranks the manifest, and either outranks the other solvers' word."""
    answers = [run for run in runs if run.status == "answered"]
    proof = next((run for run in answers if run.verified), None)
    known = proof.answer if proof else runs[0].expected
    source = f"the verified answer of {proof.solver}" if proof else "the manifest"
    for run in runs:
        if run.status not in ("answered", "unverified"):
            yield run
            continue
        low, high = run.interval
        rivals = [other for other in answers if other.interval[0] > high or other.interval[1] < low]
        if known != "unknown" and not low <= _number(known) <= high:
            yield replace(run, status="wrong", detail=f"{source} says {known}")
        elif run.expected not in ("unknown", known):
            yield replace(
                run, status="disputed", detail=f"the manifest says {run.expected}, against {source}"
            )
        elif known == "unknown" and rivals:
            yield replace(run, status="disputed", detail=f"{rivals[0].solver} says {rivals[0].answer}")
        else:
            yield replace(run, status="solved") if run.status == "answered" else run


@dataclass(frozen=True)
class Race:
    runs: list[Run] = field(repr=False)
    timeout: float
    megabytes: int
    command: str = field(default="", repr=False)  # that repeats it
    made_by: Sequence[str] = field(default=(), repr=False)  # the commands that exported its instances

    def _repr_html_(self) -> str:
        return to_html([f"Wrong or disputed answers: {len(self.faults)}", self.scores()])

    @property
    def faults(self) -> list[Run]:
        """The wrong answers, and then the disagreements that nothing settles."""
        return [run for status in ("wrong", "disputed") for run in self.runs if run.status == status]

    def tracks(self) -> dict[str, list[Run]]:
        """The runs by kind of instance. Within one kind, every solver has met the same files."""
        return grouped(self.runs, lambda run: run.kind)

    def par2(self, run: Run) -> float:
        return run.cpu_seconds if run.status == "solved" else 2 * self.timeout

    def by_solver(self, runs: Sequence[Run]) -> dict[str, list[Run]]:
        """Best first, after the virtual best solver, which has the best run on each file."""
        solvers = sorted(
            grouped(runs, lambda run: run.solver).items(), key=lambda s: sum(map(self.par2, s[1]))
        )
        best = [min(same, key=self.par2) for same in grouped(runs, lambda run: run.file).values()]
        return ({VIRTUAL_BEST: best} if len(solvers) > 1 else {}) | dict(solvers)

    def scores(self, by_family: bool = False) -> list[dict[str, Any]]:
        """A row for each kind and solver, or for each kind, family and solver."""
        rows = []
        for (kind, family), runs in grouped(self.runs, lambda r: (r.kind, by_family and r.family)).items():
            for solver, own in self.by_solver(runs).items():
                counts = Counter(
                    run.status for run in own if solver != VIRTUAL_BEST or run.status == "solved"
                )
                rows.append(
                    {"kind": kind, **({"family": family} if by_family else {}), "solver": solver}
                    | {"files": len(own), "par2": sum(map(self.par2, own)) / len(own)}
                    | {status: counts[status] for status in STATUSES}
                    | {"verified": sum(run.verified and run.status == "solved" for run in own)}
                )
        return rows
