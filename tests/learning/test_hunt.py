import itertools
import random
from pathlib import Path

import numpy as np
import pytest

from oraclelearn import SKIP, FlagTeacher, InputError, Session, learn
from oraclelearn.learners.causes.doubts import rate

OPTIONS = {
    "opt": ["-O0", "-O1", "-O2", "-O3", "-Os"],
    "threads": range(1, 9),
    **{name: [False, True] for name in ("lto", "pic", "debug", "static", "shared")},
}


def configurations(options):
    return [dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())]


def holds(causes, config):
    return any(all(config[name] in values for name, values in cause.items()) for cause in causes)


def random_causes(rng):
    def values(name):
        listed = list(OPTIONS[name])
        return listed[rng.randint(1, 7) :] if name == "threads" else rng.sample(listed, len(listed) // 2)

    names = (rng.sample(list(OPTIONS), rng.randint(1, 3)) for _ in range(rng.randint(1, 2)))
    return [{name: values(name) for name in some} for some in names]


class Box:
    def __init__(self, function, shows=1.0, noise=0.0, seed=0):
        self.function, self.shows, self.noise, self.rng, self.log = (
            function,
            shows,
            noise,
            random.Random(seed),
            [],
        )

    def __call__(self, config):
        answer = self.function(config)
        if answer is not SKIP:
            answer = (bool(answer) and self.rng.random() < self.shows) != (self.rng.random() < self.noise)
        self.log.append((config, answer))
        return answer

    def seen(self, answer):
        return [config for config, given in self.log if given is answer]


@pytest.mark.parametrize("seed", range(4))
def test_causes_agree_with_brute_force_wherever_the_box_can_run(seed):
    causes = random_causes(random.Random(seed))
    box = Box(lambda c: SKIP if c["static"] and c["shared"] else holds(causes, c))
    result = learn(box, inputs=OPTIONS, valid='~(lto & opt == "-O0")', seed=seed)
    (output,) = result.outputs
    for config in configurations(OPTIONS):
        if not ((config["static"] and config["shared"]) or (config["lto"] and config["opt"] == "-O0")):
            assert holds(output.causes, config) == holds(causes, config)
    assert not any(config["lto"] and config["opt"] == "-O0" for config, _ in box.log)
    assert all(witness in box.seen(True) for witness in output.witnesses)
    assert result.queries.total + result.checks.total == len(box.log) < 200
    assert len(box.seen(SKIP)) < len(box.log) / 4 and result.checks.total <= 8


def test_a_threshold_among_a_thousand_values_is_bisected():
    inputs = {"size": range(1000), **{f"f{i}": [False, True] for i in range(8)}}
    result = learn(lambda c: c["size"] >= 617 and c["f3"], inputs=inputs)
    assert result.formula == "size >= 617 & f3" and result.queries.total < 150


@pytest.mark.parametrize(("strength", "seed"), [(1, 0), (2, 1), (3, 2)])
def test_strength_keeps_its_promise(strength, seed):
    causes = random_causes(random.Random(seed))
    box = Box(lambda config: holds(causes, config))
    (output,) = learn(box, inputs=OPTIONS, valid="~(static & shared)", strength=strength, seed=seed).outputs
    valid = [config for config in configurations(OPTIONS) if not (config["static"] and config["shared"])]

    def mixes(configs, width):
        return {mix for config in configs for mix in itertools.combinations(config.items(), width)}

    outside = [config for config in valid if not holds(output.causes, config)]
    assert mixes(outside, strength) <= mixes(box.seen(False), strength)
    for cause in output.causes:
        within = [[config for config in some if holds([cause], config)] for some in (valid, box.seen(True))]
        assert {m for m in mixes(within[0], 1) if m[0][0] not in cause} <= mixes(within[1], 1)
    width = output.coverage.ruled_out
    assert width >= strength and mixes(outside, width) <= mixes(box.seen(False), width)
    assert not mixes(outside, width + 1) <= mixes(box.seen(False), width + 1)


@pytest.mark.parametrize("settings", [{"strength": 0}, {"strength": 9}, {"strength": 2, "learner": "cdnf"}])
def test_a_strength_that_cannot_be_met_is_refused(settings):
    with pytest.raises(InputError, match="strength"):
        learn(any, inputs=200, **settings)


@pytest.mark.parametrize("shows", [1.0, 0.5])
def test_the_chances_by_width_are_calibrated(shows):
    box, rng = Box(lambda x: x[0] and x[1], shows), random.Random(0)
    (output,) = learn(box, inputs=30).outputs
    passes = np.array([x for x in box.seen(False) if not (x[0] and x[1])])
    for width, chance in output.coverage.chances.items():
        planted = ({i: rng.random() < 0.5 for i in rng.sample(range(30), width)} for _ in range(2000))
        runs = [
            (passes[:, list(c)] == list(c.values())).all(1).sum()
            for c in planted
            if not (c.get(0) and c.get(1))
        ]
        assert chance == pytest.approx(np.mean([1 - (1 - shows) ** count for count in runs]), abs=0.08)


def test_the_fix_is_smallest_and_was_run():
    box = Box(lambda c: c["lto"] and (c["pic"] or c["debug"] or c["threads"] > 4))
    failing = {"lto": True, "pic": True, "debug": True}
    assert learn(box, inputs=OPTIONS, failing=failing).outputs[0].fix == {"lto": False}
    assert configurations(OPTIONS)[0] | failing | {"lto": False} in box.seen(False)


def test_known_configurations_and_examples_are_not_trusted():
    result = learn(lambda x: x[0], inputs=12, failing={"x1": True}, passing={"x0": True})
    assert result.formula == "x0" and "never failed" in result.note and "passing failed" in result.note
    for inputs in (3, 20):
        assert learn(lambda x: x[0], inputs=inputs, examples={"0" * inputs: True}).formula == "x0"
    assert learn(lambda x: x[0], inputs=20, examples={"01101100010111001011": True}).formula == "x0"


def test_one_failing_configuration_finds_a_rare_cause():
    wanted = {f"x{i}": i % 2 == 0 for i in range(12)}
    result = learn(lambda x: x[:12] == tuple(wanted.values()), inputs=40, failing=wanted)
    assert result.outputs[0].causes == [{name: [value] for name, value in wanted.items()}]


def test_a_constant_is_no_success_unless_proved(monkeypatch):
    monkeypatch.setattr("oraclelearn.learners.causes.hunter.LONG_SEARCH", 60)
    for answer, advice in ((False, "--failing"), (True, "--passing"), (SKIP, "skipped")):
        result = learn(lambda x, answer=answer: answer, inputs=30)
        assert result.status == "stopped" and advice in result.note
    assert learn(lambda x: False, inputs=4).status == "proved"
    assert learn(lambda x: SKIP, inputs=4).status == "stopped"


def test_any_of_many_flags():
    result = learn(lambda x: any(x[::20]), inputs=200)
    assert result.outputs[0].causes == [{f"x{i}": [True]} for i in range(0, 200, 20)]


def test_a_lone_flag_is_found_among_invalid_mixes():
    def box(x):
        return SKIP if x[7] and any(x[8:14]) else x[7]

    assert learn(box, inputs=30).formula == "x7"


def test_labels_are_learned_together():
    def lines(x):
        branches = {"main": True, "a": x[0], "ab": x[0] and x[1], "abc": x[0] and x[1] and not x[2]}
        return {
            line
            for line, ran in (branches | {"deep": all(x[:2]) and not x[2] and all(x[5:8])}).items()
            if ran
        }

    result = learn(lines, inputs=14)
    assert {output.label: output.formula for output in result} == {
        "main": "1",
        "a": "x0",
        "ab": "x0 & x1",
        "abc": "x0 & x1 & ~x2",
        "deep": "x0 & x1 & ~x2 & x5 & x6 & x7",
    }


def test_a_function_that_outgrows_the_hunt_is_still_learned():
    result = learn(lambda x: all(x[:36]), inputs=40)
    assert result.outputs[0].causes == [{f"x{i}": [True] for i in range(36)}]


@pytest.mark.parametrize(("shows", "noise"), [(0.3, 0.0), (1.0, 0.05)])
def test_a_flaky_box_is_noticed_and_measured(shows, noise):
    box = Box(lambda x: (x[2] and x[5]) or (x[2] and not x[9]), shows, noise)
    result = learn(box, inputs=16, failing={"x2": True})
    (output,) = result.outputs
    assert (result.status, result.formula) == ("tested", "(x2 & x5) | (x2 & ~x9)")
    inside = [answer for x, answer in box.log if box.function(x)]
    assert output.flakiness.missed_failures[1] == pytest.approx(1 - np.mean(inside))
    assert output.flakiness.shows[0][1] == sum(x[2] and x[5] for x, _ in box.log)


@pytest.mark.parametrize(("chance", "trials"), [(0.05, 100), (0.7, 60)])
def test_the_intervals_of_rates_are_calibrated(chance, trials):
    intervals = [rate(events, trials) for events in np.random.default_rng(0).binomial(trials, chance, 400)]
    assert 0.84 < np.mean([low <= chance <= high for low, _, high in intervals]) < 0.97


@pytest.mark.parametrize("repeat", [1, 15])
def test_a_race_in_a_script_is_not_outvoted(repeat):
    script = Path(__file__).parents[1] / "cases/sometimes.sh"
    text = script.read_text().replace(
        "SRANDOM % 10", "$(echo >> runs; wc -l < runs | cksum | cut -c 3-6 | sed 's/^0*//') % 10"
    )
    Path("seeded.sh").write_text(text)
    result = learn(FlagTeacher(["bash", "seeded.sh"], ["--f1", "--f2", "--f3", "--f4"], repeat=repeat))
    assert (result.status, result.formula) == ("tested", "--f1 & --f2")


def test_pure_noise_is_diagnosed():
    result = learn(Box(lambda x: False, noise=0.3), inputs=10)
    assert result.status == "stopped" and "pure noise" in result.note and len(result.answers) > 50


@pytest.mark.parametrize("later", [lambda x: False, lambda x: x[4]])
def test_a_box_that_changes_is_diagnosed(later):
    box = Box(lambda x: (x[0] and x[1]) if len(box.log) < 40 else later(x))
    result = learn(box, inputs=12)
    assert result.status == "stopped" and "changed" in result.note


def test_a_batch_tells_different_things():
    def rounds(batch):
        session, count = Session(inputs=60), 0
        while configs := session.ask(batch):
            count += 1
            for c in configs:
                session.tell(c, c["x3"] and (c["x20"] or not c["x41"]))
        assert session.result().formula == "(x3 & x20) | (x3 & ~x41)"
        return count

    assert rounds(1) >= 4 * rounds(8)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("settings", [{"inputs": 3}, {"inputs": 7, "outputs": 1}])
def test_a_box_that_skips_everything_proves_nothing(settings):
    result = learn(lambda x: SKIP, **settings)
    assert result.status == "stopped" and "every run was skipped" in result.note


@pytest.mark.parametrize("inputs", [4, 10])
def test_a_box_that_breaks_down_ends_the_hunt(inputs):
    box = Box(lambda x: SKIP if len(box.log) >= 2 else x[0] and x[1])
    result = learn(box, inputs=inputs)
    assert len(box.log) < 400 and ("skip" in result.note)


def test_a_failure_that_is_skipped_when_asked_again():
    box = Box(lambda x: SKIP if any(x == seen for seen, _ in box.log) else all(x[:14]))
    result = learn(box, inputs=20, max_queries=60)
    assert result.answers[2**20 - 1] == 1 and box.seen(SKIP) and len(box.log) < 70


def test_the_search_for_a_failure_ends_when_no_run_is_left():
    assert len(Session(inputs=7).ask(129)) <= 128
    result = learn(lambda x: False, inputs=21, valid=" & ".join(f"~x{i}" for i in range(3, 21)))
    assert (result.status, result.queries.total) == ("stopped", 8)


def test_skips_at_random_are_noticed():
    rng = random.Random(1)
    result = learn(lambda x: SKIP if rng.random() < 0.1 else x[0] and x[1], inputs=20)
    assert result.formula == "x0 & x1" and result.queries.total < 300


def test_guessed_skips_rule_nothing_out():
    box = Box(lambda x: SKIP if random.Random(repr(x)).random() < 0.6 else x[0] and x[1])
    result = learn(box, inputs=7, strength=3)
    width, outside = result.outputs[0].coverage.ruled_out, itertools.product([False, True], repeat=7)
    outside = [x for x in outside if not result.circuit(sum(bit << i for i, bit in enumerate(x)))]
    owed, seen = (
        {m for x in xs for m in itertools.combinations(enumerate(x), width)}
        for xs in (outside, box.seen(False))
    )
    assert owed <= seen and "if the box skips all of" in result.note


def test_labels_that_are_new_in_every_run_are_diagnosed():
    clock = itertools.count()

    def lines(x):
        return {f"t={next(clock)}", *["bug"] * x[0]}

    assert "new label" in learn(lines, inputs=10).note
    assert "random tests" in learn(lines, inputs=12, only="bug", epsilon=0.1).note
    assert "no run showed" in learn(lines, inputs=3, only="bgu").note


def test_too_many_labels_stop_the_hunt_at_once():
    result = learn(lambda x: set(range(10_001 * x[0])), inputs=20)
    assert result.status == "stopped" and "the limit is 10,000" in result.note and result.queries.total == 2


def test_many_examples_are_taken_in_at_once_and_the_last_counts():
    rng = random.Random(0)
    points = [*(rng.getrandbits(24) & ~(1 << 23) for _ in range(700)), (1 << 24) - 4]
    examples = {x: x & 3 == 3 or x >> 22 == 3 for x in points}
    result = learn(lambda x: x[0] and x[1], inputs=24, examples=examples, max_queries=0)
    assert {x: bool(result.circuit(x)) for x in points} == examples


def test_the_time_limit_may_fall_while_the_constraints_are_read():
    assert learn(lambda x: x[0], inputs=30, valid="~(x1 & x2)", timeout=0).status == "stopped"
