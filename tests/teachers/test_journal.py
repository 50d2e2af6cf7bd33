import json
import os
import random
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from shlex import join

import pytest

from oraclelearn import (
    FlagTeacher,
    InputError,
    JsonTeacher,
    LineTeacher,
    TeacherError,
    learn,
    parse_expression,
)
from oraclelearn.session import drivers

RULE = "(x0 & ~x3) | x5"


class Box:
    """The rule on 16 inputs. It remembers what it was asked."""

    def __init__(self):
        self.asked = []

    def __call__(self, x):
        self.asked.append(x)
        return (x[0] and not x[3]) or x[5]

    def learn(self, journal, **options):
        return learn(self, inputs=16, journal=journal, **{"check": False} | options)


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "run.jsonl"


def test_each_answer_is_on_disk_before_the_next_query(journal):
    lines = []

    def box(x):
        lines.append(journal.read_text().count('"query"'))
        return x[0]

    learn(box, inputs=4, journal=journal)
    assert lines == list(range(len(lines))) and len(lines) >= 16


def test_a_resumed_run_is_the_same_run(journal):
    whole, parts = Box(), Box()
    expected = whole.learn(None)
    for budget in (5, 60):
        assert parts.learn(journal, max_queries=budget).status == "stopped"
    for replayed in (60, len(whole.asked)):
        result = parts.learn(journal)
        assert parts.asked == whole.asked
        assert (result.formula, result.queries, result.replayed) == (RULE, expected.queries, replayed)


def test_other_settings_start_from_the_answers_and_test_afresh(journal):
    box = Box()
    box.learn(journal)
    result = box.learn(journal, learner="cdnf")
    assert result.formula == RULE and result.learning < Box().learn(None, learner="cdnf").learning
    assert result.testing > 100 and not result.replayed
    assert len(set(box.asked)) == len(box.asked)
    assert box.learn(journal, learner="cdnf").replayed == result.queries.total


def test_claims_are_replayed_and_preloaded(journal):
    first = learn("(a & ~b) | c", protocol="sub+sup", journal=journal)
    assert learn("(a & ~b) | c", protocol="sub+sup", journal=journal).replayed == first.queries.total
    other = learn("(a & ~b) | c", concepts="dnf:terms=2", journal=journal)
    assert (other.status, other.formula, other.queries.total) == ("proved", first.formula, 0)


def test_a_journal_cut_anywhere_resumes(journal):
    whole = Box()
    whole.learn(journal, epsilon=0.2)
    data = journal.read_bytes()
    for cut in [0, 10, len(data) - 1, *random.Random(0).sample(range(len(data)), 3)]:
        journal.write_bytes(data[:cut])
        box = Box()
        box.learn(journal, epsilon=0.2)
        assert box.asked == whole.asked[max(data[: cut + 1].count(b"\n") - 2, 0) :]
        assert journal.read_bytes().strip() == data.strip()


def test_a_journal_that_an_editor_saved_reads_the_same(journal):
    total = Box().learn(journal).queries.total
    journal.write_bytes(b"\xef\xbb\xbf" + journal.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert Box().learn(journal).replayed == total


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"Box"', b'"other"', 'of another target.*function is "other"'),
        (b'"x15"', b'"y"', "of another target.*inputs"),
        (b'"version": 2', b'"version": 3', "newer oraclelearn"),
        (b'{"journal"', b'notes {"journal"', "not an oraclelearn journal"),
        (b'"x": "', b'"x": "1', "damaged at line 3"),
        (b'"y": ', b'"z": ', "damaged at line 3: 'y' is missing"),
        (b'"mem", ', b"", "damaged at line 3"),
    ],
)
def test_a_foreign_or_damaged_journal_is_refused_and_left_alone(journal, old, new, message):
    Box().learn(journal, max_queries=4)
    data = journal.read_bytes().replace(old, new, 1) + b'{"torn'
    journal.write_bytes(data)
    box = Box()
    with pytest.raises(InputError, match=message):
        box.learn(journal)
    assert journal.read_bytes() == data and not box.asked


def test_two_runs_cannot_share_a_journal(journal):
    def second_run(_progress):
        Box().learn(journal)

    with pytest.raises(InputError, match="in use by another run"):
        Box().learn(journal, on_progress=second_run)
    assert Box().learn(journal).formula == RULE


def test_a_conflict_is_not_forgotten_on_resuming(script, journal):
    fails_once = script('[ -e "$here/ran" ] || { touch "$here/ran"; exit 1; }')
    for _ in range(2):
        with pytest.raises(TeacherError, match="two answers conflict"):
            learn(FlagTeacher(fails_once, ["-a", "-b"]), journal=journal, learner="cdnf")


def test_a_version_1_journal_still_opens(journal):
    """Never regenerate the fixture: it stands for the files that users already have."""
    shutil.copy(Path(__file__).with_name("journal_version_1.jsonl"), journal)
    teacher = JsonTeacher("false", ["a", "b", "c", "d"])  # any query would fail
    result = learn(teacher, concepts="dnf:terms=2", journal=journal)
    assert (result.status, result.formula, len(result.answers)) == ("proved", "(a & ~b) | c", 3)


def test_a_majority_of_version_1_is_not_run_again(journal):
    target = {"command": ["false"], "repeat": 5, "inputs": ["-a"], "outputs": ["fails"]}
    lines = [{"journal": "oraclelearn", "version": 1, "target": target}, {"settings": {"class": "dnf"}}]
    lines += [{"query": "mem", "x": bit, "y": bit} for bit in "01"]
    journal.write_text("".join(json.dumps(line) + "\n" for line in lines))
    result = learn(FlagTeacher("false", ["-a"], repeat=5), journal=journal, check=False)
    assert (result.status, result.formula, result.queries.total) == ("proved", "-a", 0)


def test_twenty_kills_repeat_at_most_the_query_in_flight(script, journal, tmp_path):
    log = tmp_path / "log"
    box = script(
        """read left when < "$here/fuse"
        while read x; do
            echo $x >> "$here/log"
            left=$((left - 1))
            [ $left$when = 0before ] && kill -9 $PPID && exit
            case $x in 1??0*|?????1*) echo 1;; *) echo 0;; esac
            [ $left$when = 0after ] && kill -9 $PPID && exit
        done"""
    )

    def run(fuse, *options):
        (tmp_path / "fuse").write_text(fuse)
        log.write_text("")
        command = [sys.executable, "-m", "oraclelearn", "learn", "--oracle", join(box), "--inputs", "16"]
        return subprocess.run(
            [*command, "--json", "--learner=cdnf", "--no-check", *options], capture_output=True
        ), log.read_text().split()

    _, expected = run("-1 never\n", "--no-journal")
    rng, done = random.Random(0), 0
    for kill in range(20):
        reach = 4 if kill < 8 else (len(expected) - done) // (21 - kill) * 2  # the first fall in the learning
        process, asked = run(
            f"{rng.randint(1, reach - 2)} {rng.choice(['before', 'after'])}\n", "--journal", journal
        )
        assert process.returncode == -9
        start = next(at for at in (done, done - 1) if asked == expected[at : at + len(asked)])
        done = start + len(asked)
    process, asked = run("-1 never\n", "--journal", journal)
    assert asked in (expected[done:], expected[done - 1 :])
    assert json.loads(process.stdout)["formula"] == RULE


def test_another_release_starts_from_all_the_answers(journal, monkeypatch):
    first = Box().learn(journal)
    monkeypatch.setattr("oraclelearn.session.journal._release", lambda: "99")
    later = Box().learn(journal, max_queries=0)
    assert later.answers == first.answers


@pytest.mark.parametrize("flags", [3, 12])
@pytest.mark.parametrize("mended", ["exit 0", 'case "$* " in *"-f0 "*) exit 1;; esac'])
def test_a_mended_script_is_noticed_on_resuming(script, journal, tmp_path, mended, flags):
    def run(text):
        (tmp_path / "log").write_text("")
        box = script(f'echo >> "$here/log"; {text}')
        return learn(FlagTeacher(box, [f"-f{i}" for i in range(flags)]), journal=journal, epsilon=0.2)

    buggy = 'case "$* " in "-f0 -f1 "*) exit 1;; esac'
    assert run(buggy).formula == "-f0 & -f1"
    with pytest.raises(TeacherError, match="has changed since the journal was written"):
        run(mended)
    assert run(buggy).formula == "-f0 & -f1"  # the fresh runs have not spoilt the journal
    assert 0 < len((tmp_path / "log").read_text()) <= 6


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_a_new_journal_is_private_and_its_folder_is_synced(journal, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda handle: synced.append(os.fstat(handle).st_ino))
    monkeypatch.setattr(drivers, "WORK_AT_RISK", 0)
    Box().learn(journal, max_queries=3)
    assert stat.S_IMODE(journal.stat().st_mode) == 0o600
    assert synced == [journal.parent.stat().st_ino] + [journal.stat().st_ino] * 3


def test_quick_runs_share_a_sync_and_the_last_is_synced_too(journal, monkeypatch):
    sizes = []
    monkeypatch.setattr(os, "fsync", lambda _handle: sizes.append(journal.stat().st_size))
    monkeypatch.setattr(drivers, "WORK_AT_RISK", 1000)
    Box().learn(journal, max_queries=9)
    assert sizes == [0, journal.stat().st_size]


def test_a_full_disk_names_the_journal_and_shows_the_best_guess(script, journal):
    """A limit on the size of files stands in for the disk. It too lets the last write through in part."""
    box = script("while read x; do case $x in 1??0*|?????1*) echo 1;; *) echo 0;; esac; done")
    command = [sys.executable, "-B", "-m", "oraclelearn", "learn", "--oracle", join(box), "--inputs", "16"]
    command += ["--learner=cdnf", "--journal", str(journal)]
    limited = ["sh", "-c", 'ulimit -f 16; exec "$@"', "sh"]
    full = subprocess.run(limited + command, capture_output=True, text=True)
    assert full.returncode == 3 and f"cannot write to the journal {journal}: " in full.stdout
    guess = full.stdout.splitlines()[0].removeprefix("best so far: f = ")
    assert parse_expression(guess).circuit.truth_tables() == parse_expression(RULE).circuit.truth_tables()
    kept = journal.read_text().count("}\n") - 2
    resumed = learn(LineTeacher(box, 16, None), learner="cdnf", journal=journal)
    assert resumed.formula == RULE and len(resumed.answers) > kept > 50
