"""`first=True`. Each witness is judged by calling the box on it, and on it with each option reset."""

import math
import random

import pytest

from oraclelearn import SKIP, Session, learn
from oraclelearn.errors import InputError


def flags(count):
    return {f"x{i}": [False, True] for i in range(count)}


def everything(inputs):
    return {name: values[-1] for name, values in inputs.items()}


def needs(*places):
    return lambda config: all(config[f"x{i}"] for i in places)


def drive(box, inputs, batch=1, **settings):
    """The result, and the configurations of each round. Answers come in reverse."""
    rounds = []
    with Session(inputs=inputs, first=True, **settings) as session:
        while configs := session.ask(batch):
            rounds.append(configs)
            for config in reversed(configs):
                session.tell(config, box(config))
        return session.result(), rounds


def is_minimal(result, box, inputs):
    (witness,) = result.outputs[0].witnesses
    resets = [witness | {name: values[0]} for name, values in inputs.items() if witness[name] != values[0]]
    return result.status == "found" and box(witness) is True and not any(box(one) is True for one in resets)


@pytest.mark.parametrize(("count", "needed"), [(300, 1), (300, 5), (5000, 2)])
def test_the_runs_are_near_the_bound_of_information(count, needed):
    inputs, places = flags(count), sorted(random.Random(needed).sample(range(count), needed))
    result, rounds = drive(needs(*places), inputs, failing=everything(inputs))
    assert result.formula == " & ".join(f"x{i}" for i in places)
    assert result.status == "found" and "no claim" in result.note and result.outputs[0].flakiness is None
    assert len(rounds) <= math.log2(math.comb(count, needed)) + needed + 11


@pytest.mark.parametrize("seed", range(40))
def test_any_box_gives_a_minimal_witness_and_no_run_breaks_a_constraint(seed):
    inputs = flags(5) | {"mode": ["a", "b", "c"], "jobs": [4, 1, 2, 8, 16, 32]}

    def box(config):
        if (config["x0"] and not config["x1"]) or (config["mode"] == "a" and config["jobs"] == 4):
            return None
        return random.Random(f"{seed} {config}").choice([True, False, False, SKIP])

    valid = '(~x0 | x1) & (mode != "a" | jobs != 4)'
    result, rounds = drive(box, inputs, 1 + seed % 2 * 7, valid=valid, seed=seed)
    assert is_minimal(result, box, inputs)
    assert all(box(config) is not None for configs in rounds for config in configs)


def test_numbers_move_towards_their_defaults():
    inputs = {"opt": ["-O0", "-O1", "-O2"], "threads": range(1, 1001), "nice": [0, *range(-20, 0), 5]}
    failing = {"opt": "-O2", "threads": 900, "nice": -18}
    result = learn(
        lambda opt, threads, nice: threads >= 37 and nice < -4, inputs=inputs, first=True, failing=failing
    )
    assert result.outputs[0].witnesses == [{"opt": "-O0", "threads": 37, "nice": -5}]
    assert result.queries.total < 25


@pytest.mark.parametrize("batch", [1, 8])
def test_the_lines_of_a_program_go_in_blocks(batch):
    body = ["    y = x + 1", "    z = y * 2", "    if z:", "        y = z", "    return y"]
    lines = [line for i in range(30) for line in (f"def f{i}(x):", *body)]

    def box(config):
        scope = {}
        try:
            exec("\n".join(line for line, kept in zip(lines, config.values(), strict=True) if kept), scope)
            return scope["f7"](scope["f20"](1)) == 10
        except (SyntaxError, NameError, KeyError, TypeError):
            return SKIP

    inputs = flags(len(lines))
    result, rounds = drive(box, inputs, batch, failing=everything(inputs))
    assert is_minimal(result, box, inputs) and len(rounds) < len(lines) / min(batch, 2)
    assert sum(result.outputs[0].witnesses[0].values()) <= 20


@pytest.mark.parametrize(("shows", "false"), [(0.3, 0), (0.95, 0.05)])
def test_a_flaky_box_is_noticed_and_its_rates_are_estimated(shows, false):
    inputs, bug, right, noticed, covered = flags(100), needs(11, 70), 0, 0, 0
    for seed in range(10):

        def box(config, rng=random.Random(seed)):  # noqa: B008
            return rng.random() < (shows if bug(config) else false)

        result, rounds = drive(box, inputs, failing=everything(inputs), seed=seed)
        right += is_minimal(result, bug, inputs)
        assert len(rounds) < 350
        if flakiness := result.outputs[0].flakiness:
            low, _, high = flakiness.missed_failures
            noticed, covered = noticed + 1, covered + (low <= round(1 - shows, 2) <= high)
            assert result.note.startswith("probably minimal") and flakiness.shows[0][0] >= 4
    assert right >= 9 and noticed >= 4 and covered >= 0.7 * noticed


def test_a_box_that_stops_failing_is_not_reported_as_found():
    inputs, answers = flags(20), iter([True, True])
    result, _ = drive(lambda _: next(answers, False), inputs, failing=everything(inputs))
    assert result.status == "stopped" and "has changed" in result.note


def test_a_batch_tells_different_things():
    inputs, box = flags(500), needs(3, 140, 141, 333, 420)
    (_, alone), (result, batched) = (
        drive(box, inputs, batch, failing=everything(inputs)) for batch in (1, 8)
    )
    assert is_minimal(result, box, inputs) and 3 * len(batched) < len(alone)


@pytest.mark.parametrize("batch", [1, 4])
def test_a_journal_resumes_without_repeating_the_search(tmp_path, batch):
    inputs, box = flags(200), needs(5, 77, 150)
    settings = {"failing": everything(inputs), "journal": tmp_path / "journal"}
    _, whole = drive(box, inputs, batch, failing=settings["failing"])
    stopped, before = drive(box, inputs, batch, max_queries=13, **settings)
    assert stopped.status == "stopped" and box(stopped.outputs[0].witnesses[0])
    result, after = drive(box, inputs, batch, **settings)
    assert is_minimal(result, box, inputs) and result.replayed == 13
    assert before[:3] == whole[:3] and (batch > 1 or before + after == whole)
    assert not any(config in configs for configs in before for config in after[0])


def test_a_lone_flag_is_found_among_invalid_mixes():
    def box(config):
        return SKIP if sum(config.values()) > 3 else config["x17"]

    assert drive(box, flags(60))[0].formula == "x17"


@pytest.mark.parametrize(
    ("answer", "settings", "runs", "note"),
    [
        (False, {}, 64, "none of 64 runs failed: give one that fails with --failing"),
        (SKIP, {}, 64, "none of 64 runs could be tested"),
        (False, {"failing": {"x1": True}}, 20, "passed 20 of 20 runs"),
        (SKIP, {"failing": {"x1": True}}, 1, "was skipped"),
    ],
)
def test_without_a_failure_it_stops_and_says_why(answer, settings, runs, note):
    result, rounds = drive(lambda _: answer, flags(6), **settings)
    assert (result.status, result.formula, len(rounds)) == ("stopped", None, runs) and note in result.note


def test_one_output_or_label_is_followed():
    def labels(config):
        return {name for name, on in (("crash", config["x2"]), ("warning", config["x4"])) if on}

    assert drive(labels, flags(6), only="warning")[0].formula == "x4"
    assert learn(lambda x: (x[0], x[3]), inputs=6, outputs=2, first=True, only=1).formula == "x3"
    with pytest.raises(InputError, match="--only"):
        drive(labels, flags(6))
    with pytest.raises(InputError, match="--only"):
        learn(lambda x: (x[0], x[3]), inputs=6, outputs=2, first=True)


def test_what_cannot_be_run_is_refused():
    with pytest.raises(InputError, match="can be run"):
        Session(inputs=3, first=True, protocol="eq")
    with pytest.raises(InputError, match="rule out the failing"):
        Session(inputs=3, first=True, valid="~x0", failing={"x0": True})


def test_repeat_runs_the_witness_and_its_neighbours_so_often():
    session = Session(inputs=flags(10), first=True)
    session.observations.repeat, seen = 5, []
    while configs := session.ask():
        seen.append([name for name, on in configs[0].items() if on])
        session.tell(configs[0], needs(2, 6)(configs[0]))
    assert [seen.count(one) for one in (["x2", "x6"], ["x2"], ["x6"])] == [5, 5, 5]


def test_a_missed_failure_that_is_missed_again_keeps_no_option():
    inputs, misses = flags(200), 0

    def box(config):
        nonlocal misses
        is_missed = config["x7"] and not config["x150"] and (misses := misses + 1) <= 2
        return config["x7"] and not is_missed

    for seed in range(3):
        misses = 0
        assert drive(box, inputs, failing=everything(inputs), seed=seed)[0].formula == "x7"
