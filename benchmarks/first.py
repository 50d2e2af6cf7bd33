"""One minimal failing configuration, beside picire's delta debugging.

    python -m benchmarks.first [--full]

Needs `pip install picire`. Every call of a box counts, except that picire has its cache and is not charged
for the assertions that it repeats. "Tuned" is the best of its settings on each row, chosen with hindsight.
"""

import ast
import inspect
import itertools
import math
import random
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from statistics import mean

from benchmarks.tables import FIRST_SEED, fresh_seeds, header, row, wants_full
from oraclelearn import SKIP, Session

try:
    import picire
except ImportError:
    sys.exit("This benchmark needs picire: pip install picire")

Box = Callable[[Sequence[int]], object]  # from the items that are kept
Reduced = tuple[int, list[int] | None]  # the runs, and the items left

ORDERS = picire.config_iterators.forward, picire.config_iterators.backward
SETTINGS = [  # the default comes first
    {"split": picire.config_splitters.zeller(parts), "complement_iterator": order, **subsets}
    for parts in (2, 3, 4)
    for order in ORDERS
    for subsets in ({}, {"subset_first": False}, {"subset_iterator": picire.config_iterators.skip})
]
MODULES = {  # a call whose value the remaining lines must still give
    "colorsys": "rgb_to_hls(0.2, 0.4, 0.4), hsv_to_rgb(0.5, 0.5, 0.4)",
    "fnmatch": "translate('a*[!b-d]?')",
    "graphlib": "list(TopologicalSorter({1: [2, 3], 2: [3]}).static_order())",
    "string": "Template('$a and ${b}').substitute(a=1, b=2)",
    "textwrap": "wrap('one two three four', 9)",
    "heapq": "list(merge([1, 4], [2, 3], [0]))",
    "shlex": "split('a \"b c\" d')",
    "reprlib": "repr([list(range(9)), 'x' * 50])",
    "copy": "deepcopy({1: [2, (3, [4])]})",
    "pprint": "pformat({1: list(range(9)), 2: (3,)}, width=20)",
}
MOST_LINES = 5000  # that one run may execute


def ours(box: Box, items: int, seed: int, batch: int = 1) -> Reduced:
    """Counts rounds, which are runs unless there is a batch."""
    names = [f"x{i}" for i in range(items)]
    session, rounds = Session(inputs=names, first=True, failing=dict.fromkeys(names, True), seed=seed), 0
    while configurations := session.ask(batch):
        rounds += 1
        for one in configurations:
            session.tell(one, box(_kept(one)))
    result = session.result()
    return rounds, _kept(result.outputs[0].witnesses[0]) if result.status == "found" else None


def _kept(configuration: dict[str, bool]) -> list[int]:
    return list(itertools.compress(itertools.count(), configuration.values()))


def theirs(box: Box, items: int, settings: dict, tries: int = 1) -> Reduced:
    runs = 0

    def test(kept: Sequence[int], name: tuple[str, ...]) -> object:
        nonlocal runs
        repeated = name[-1] == "assert"
        for _ in range(0 if repeated and runs else tries):
            runs += 1
            if box(kept) is True:
                return picire.Outcome.FAIL
        return picire.Outcome.FAIL if repeated else picire.Outcome.PASS

    kept = picire.DD(test, **settings)(list(range(items)))
    return runs, kept


def planted(items: int, needed: int, seed: int, shows: float = 1) -> tuple[Box, list[int]]:
    rng = random.Random(f"{items} {needed} {seed}")
    cause = set(rng.sample(range(items), needed))
    return lambda kept: cause.issubset(kept) and rng.random() < shows, sorted(cause)


def steady(seeds: range) -> None:
    header("Needed", "Runs", "picire", "picire tuned", "Cases above picire; tuned", "Rounds of 8")
    for needed in range(1, 9):
        cases = [(n, seed, *planted(n, needed, seed)) for n in (200, 600, 2000) for seed in seeds]
        own, batched = ([ours(box, n, seed, batch) for n, seed, box, _ in cases] for batch in (1, 8))
        assert [kept for _, kept in own + batched] == [cause for *_, cause in cases] * 2
        runs = [count for count, _ in own]
        peers = [[theirs(box, n, settings)[0] for n, _, box, _ in cases] for settings in SETTINGS]
        peers = [peers[0], min(peers, key=sum)]
        above = "; ".join(str(sum(a > b for a, b in zip(runs, peer, strict=True))) for peer in peers)
        means = (f"{mean(counts):.1f}" for counts in (runs, *peers))
        row(needed, *means, f"{above} of {len(cases)}", f"{mean(count for count, _ in batched):.1f}")


def module_box(name: str) -> tuple[Box, int]:
    """Its lines of code. A run is skipped unless they compile and run, and passes if the value is another."""
    tree = ast.parse(inspect.getsource(import_module(name)))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    lines = list(filter(str.strip, ast.unparse(tree).splitlines()))

    @cache
    def value(kept: Sequence[int]) -> object:
        steps, scope = itertools.count(), {"__name__": "reduced", "print": lambda *_: None}

        def trace(*_: object) -> Callable:
            if next(steps) > MOST_LINES:
                raise TimeoutError
            return trace

        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile("\n".join(lines[i] for i in kept), name, "exec")
            sys.settrace(trace)
            exec(code, scope)
            return repr(eval(MODULES[name], scope))
        except Exception:
            return SKIP
        finally:
            sys.settrace(None)

    wanted = value(range(len(lines)))
    assert wanted is not SKIP
    return lambda kept: SKIP if (got := value(tuple(kept))) is SKIP else got == wanted, len(lines)


def modules(names: Sequence[str]) -> None:
    header("Module", "Lines", "Runs (lines left)", "picire", "picire tuned")
    for name in names:
        box, lines = module_box(name)
        peers = [theirs(box, lines, settings) for settings in SETTINGS]
        results = ours(box, lines, FIRST_SEED), peers[0], min(peers)
        row(name, lines, *(f"{runs} ({len(kept)})" for runs, kept in results))


def intermittent(seeds: range, shows: float = 0.3, items: int = 300) -> None:
    header("Needed", "Runs (right)", "picire tuned, as often right", "Its tries")
    for needed in (1, 2, 4):

        def play(reduce: Callable[[Box, int], Reduced], needed: int = needed) -> tuple[float, int]:
            cases = [planted(items, needed, seed, shows) for seed in seeds]
            results = [(*reduce(box, seed), cause) for seed, (box, cause) in zip(seeds, cases, strict=True)]
            return mean(runs for runs, *_ in results), sum(kept == cause for _, kept, cause in results)

        runs, right = play(lambda box, seed: ours(box, items, seed))
        peer, peer_right, tries = math.inf, 0, 0
        for settings in SETTINGS[::-1]:
            for more in itertools.count(1):
                cost, score = play(lambda box, _, s=settings, t=more: theirs(box, items, s, t))
                if score >= right and cost < peer:
                    peer, peer_right, tries = cost, score, more
                if cost >= peer:
                    break
        row(needed, f"{runs:.0f} ({right} of {len(seeds)})", f"{peer:.0f} ({peer_right})", tries)


def main(full: bool) -> None:
    steady(fresh_seeds(5 if full else 1))
    print()
    modules(list(MODULES)[: None if full else 3])
    print()
    intermittent(fresh_seeds(30 if full else 5))


if __name__ == "__main__":
    main(wants_full(__doc__))
