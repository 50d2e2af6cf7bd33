"""Hunts and journals at a usual size and at ten times that, through the API and the command line.

    python -m benchmarks.scale [--full]

Without --full, only the usual size. Each cell is one process from its start, which also writes the text, JSON
and HTML reports. It gives CPU seconds, peak memory and runs. On the command line the box is an awk program,
whose time is counted. Two cells run at once. Needs Linux and mawk.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.hunts import Case, flags, is_exact, labels, on, values
from benchmarks.tables import header, row, wants_full
from oraclelearn import SKIP, Session, learn

SEED = 900  # lower ones were used for tuning
LIMIT = 120  # seconds


def choices(count: int, rng: random.Random) -> Case:
    names = [f"v{i}" for i in range(count)]
    chosen = sorted(rng.sample(names, 3), key=names.index)
    inputs = {"codec": names} | {f"x{i}": [False, True] for i in range(20)}
    return lambda c: c["codec"] in chosen and c["x3"], inputs, {"f": [{"codec": chosen} | on(3)]}


def options(count: int, rng: random.Random) -> Case:
    """The cause lies among those that no constraint speaks of."""
    inputs = {f"o{i}": [f"o{i}{letter}" for letter in "abc"] for i in range(count)}
    a, b = (f"o{i}" for i in rng.sample(range(count // 2, count), 2))
    return lambda c: (c[a], c[b]) == (f"{a}b", f"{b}c"), inputs, {"f": [{a: [f"{a}b"], b: [f"{b}c"]}]}


def needed(count: int, rng: random.Random) -> Case:
    chosen = rng.sample(range(count), 4)
    return lambda x: all(x[i] for i in chosen), count, {"f": [on(*chosen)]}


def few_flags(_count: int, rng: random.Random) -> Case:
    return flags(30, rng)


class Job(NamedTuple):
    make: Callable[[int, random.Random], Case]
    usual: int
    way: str = ""


JOBS = {
    "Flags": Job(flags, 1000),
    "Options of 3 values": Job(options, 1000),
    "Options in a PICT model, with a constraint for every 10": Job(options, 100, "model"),
    "Values of a number": Job(values, 100),
    "Values of a choice": Job(choices, 100),
    "Labels": Job(labels, 100),
    "Flags, with skips": Job(flags, 1000, "skips"),
    "Flags, with a bug that shows 7 times in 10": Job(flags, 100, "flaky"),
    "Flags, with 8 jobs": Job(flags, 1000, "jobs"),
    "Flags, by `Session.ask(8)`": Job(flags, 1000, "session"),
    "Flags, with `--strength 2`": Job(flags, 100, "strength"),
    "Flags, with `--first`": Job(needed, 1000, "first"),
    "Rows of `--examples`": Job(few_flags, 10_000, "examples"),
    "Journal lines written": Job(few_flags, 10_000, "journal"),
    "Journal lines resumed": Job(few_flags, 10_000, "journal"),  # finds the last job's file
}


def constraints(size: int) -> list[tuple[str, str]]:
    """Pairs of options that exclude each other's second value."""
    rng = random.Random(size)
    return [(f"o{a}", f"o{b}") for a, b in (rng.sample(range(size // 2), 2) for _ in range(size // 10))]


def settings_of(way: str, size: int) -> dict[str, Any]:
    """The keywords that are options of the command line too."""
    return {"seed": SEED, "timeout": LIMIT} | {
        "jobs": {"jobs": 8},
        "strength": {"strength": 2},
        "first": {"first": True},
        "examples": {"examples": "examples.csv"},
        "journal": {"journal": "journal.jsonl", "epsilon": 3.3 / size},  # a random test of about that length
    }.get(way, {})


def skipped_flags(wanted: dict[str, Any]) -> list[int]:
    return [i for i in range(5) if not any(f"x{i}" in cause for cause in wanted["f"])][:2]


def through_api(name: str, size: int) -> None:
    make, _, way = JOBS[name]
    box, inputs, wanted = make(size, rng := random.Random(SEED))
    settings, skipped = settings_of(way, size), skipped_flags(wanted) if way == "skips" else []
    if way == "model":
        settings["valid"] = " & ".join(f'~({a} == "{a}b" & {b} == "{b}b")' for a, b in constraints(size))
    played = {
        "skips": lambda x: SKIP if all(x[i] for i in skipped) else box(x),
        "flaky": lambda x: box(x) and rng.random() < 0.7,
    }.get(way, box)
    if way == "session":
        session = Session(inputs=inputs, **settings)
        while batch := session.ask(8):
            for configuration in batch:
                session.tell(configuration, box([*configuration.values()]))
        result = session.result()
    else:
        result = learn(played, inputs=inputs, **settings)
    result.save("report.html")
    print(json.dumps(result.as_dict()))


def awk_box(way: str, wanted: dict[str, Any]) -> str:
    def holds(cause: dict[str, list[Any]]) -> str:
        words = (
            ["!" * (not own[0]) + f'("{name}" in w)']
            if isinstance(own[0], bool)
            else [f'"{v}" in w' for v in own]
            for name, own in cause.items()
        )
        return " && ".join(f"({' || '.join(either)})" for either in words)

    lines = ["for (i = 1; i < ARGC; i++) w[ARGV[i]]"]
    if way == "skips":
        lines.append(f"if ({holds(on(*skipped_flags(wanted)))}) exit 125")
    if way == "flaky":
        lines.append('getline n < "count"; print n + 1 > "count"; srand(n + 1); if (rand() > 0.7) exit 0')
    for label, causes in wanted.items():
        lines += (f"if ({holds(cause)}) {'exit 1' if label == 'f' else f'print {label}'}" for cause in causes)
    return "BEGIN {\n" + "\n".join(lines) + "\n}\n"


def command_line(way: str, size: int, case: Case, folder: Path) -> list[str]:
    _, inputs, wanted = case
    words = [sys.executable, "-m", "oraclelearn", "learn", "--json", "-o", "report.html"]
    for name, value in settings_of(way, size).items():
        words += [f"--{name}"] + [str(value)] * (value is not True)
    if way == "journal":  # one process answers all, or starting them would be all that is measured
        terms = (" && ".join(f'substr($0, {int(x[1:]) + 1}, 1) == "1"' for x in c) for c in wanted["f"])
        (folder / "box.awk").write_text(f"{{ print ({' || '.join(terms)}); fflush() }}")
        return [*words, "--inputs", str(inputs), "--oracle", "mawk -W interactive -f box.awk"]
    (folder / "box.awk").write_text(awk_box(way, wanted))
    named = {f"x{i}": [False, True] for i in range(inputs)} if isinstance(inputs, int) else inputs
    switches = [name for name, own in named.items() if own == [False, True]]
    model = [f"{name}: {', '.join(map(str, own))}" for name, own in named.items() if own != [False, True]]
    if way == "model":
        model += (f'IF [{a}] = "{a}b" THEN [{b}] <> "{b}b";' for a, b in constraints(size))
    for option, lines in (("flags-from", switches), ("options", model)):
        (folder / option).write_text("\n".join(lines))
        words += [f"--{option}", option] * bool(lines)
    return [*words, "--run", "mawk -f box.awk"] + ["--labels"] * ("f" not in wanted)


def write_examples(size: int, case: Case, folder: Path) -> None:
    (box, count, _), rng = case, random.Random(size)
    points = ([rng.getrandbits(1) for _ in range(count)] for _ in range(size))
    with (folder / "examples.csv").open("w") as file:  # row by row: a child's peak memory starts from ours
        print(*(f"x{i}" for i in range(count)), "failed", sep=",", file=file)
        for x in points:
            print(*x, box(x), sep=",", file=file)


def cell(name: str, size: int, by_api: bool, folder: Path) -> str:
    make, _, way = JOBS[name]
    if way == "session" and not by_api:
        return ""
    case, folder = make(size, random.Random(SEED)), folder / f"{size}-{by_api}"
    folder.mkdir(exist_ok=True)
    if way == "examples":
        write_examples(size, case, folder)
    call = f"from benchmarks.scale import through_api; through_api({name!r}, {size})"
    words = [sys.executable, "-c", call] if by_api else command_line(way, size, case, folder)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with (folder / "out").open("w") as out, (folder / "errors").open("w") as errors:
        process = subprocess.Popen(words, stdout=out, stderr=errors, cwd=folder, env=environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    cost = f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MB"
    if not (text := (folder / "out").read_text()):
        return f"{cost}, ERROR: {(folder / 'errors').read_text()[-200:]!r}"
    result = json.loads(text)
    got = {
        out["name"].replace("fails", "f"): [cause["settings"] for cause in out["causes"] or ()]
        for out in result["outputs"]
    }
    verdict = ", STOPPED" if result["status"] == "stopped" else ", WRONG" * (not is_exact(got, case[2]))
    return f"{cost}, {result['runs']:,} runs{verdict}"


def main(full: bool) -> None:
    cases = [(factor, by_api) for factor in (1, 10)[: 1 + full] for by_api in (True, False)]
    header("Job", "Usual size", *(f"{factor}×, {'API' if by_api else 'CLI'}" for factor, by_api in cases))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        cell("Values of a choice", 100, True, Path(folder))  # compiles the kernels
        for name, job in JOBS.items():
            cells = [pool.submit(cell, name, job.usual * n, by_api, Path(folder)) for n, by_api in cases]
            row(name, f"{job.usual:,}", *(one.result() for one in cells))


if __name__ == "__main__":
    main(wants_full(__doc__))
