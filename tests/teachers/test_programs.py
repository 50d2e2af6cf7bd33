"""Outside programs as teachers, well behaved and not."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from shlex import join

import psutil
import pytest

from oraclelearn import FlagTeacher, InputError, JsonTeacher, LineTeacher, TeacherError, learn

FLAGS = [f"-{letter}" for letter in "abcdefghijkl"]
RULE = 'case "$*" in *-a*-c*) {};; esac'  # acts when -a and -c are both given
HANG = 'sleep 600 & echo $! > "$here/pid.new"; mv "$here/pid.new" "$here/pid"; wait'


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("jobs", [1, 4])
def test_counts_match_the_runs_made(script, tmp_path, jobs):
    command = script('echo >> "$here/log"\n' + RULE.format("exit 3"))
    result = learn(FlagTeacher(command, FLAGS, jobs=jobs), epsilon=0.1)
    assert (result.status, result.formula) == ("tested", "-a & -c")
    assert result.learning + result.testing + result.checks.total == len((tmp_path / "log").read_text())
    assert result.learning > 0 and result.testing > 0 and result.checks.total


def test_flags_arrive_as_they_are_and_in_place(script, tmp_path):
    command = [*script('printf "%s\\n" "$@" > "$here/seen"'), "first", "{flags}", "last"]
    flags = ["two words", "$HOME", "*", "a;b", "unused"]
    assert FlagTeacher(command, flags).member(0b1111) == 0
    assert (tmp_path / "seen").read_text().splitlines() == ["first", *flags[:4], "last"]


@pytest.mark.parametrize(
    ("action", "message"),
    [("kill -TERM $$", "ended by signal 15"), ("echo no compiler >&2; exit 127", "status 127.*no compiler")],
)
def test_a_broken_run_is_no_answer(script, tmp_path, action, message):
    with pytest.raises(TeacherError, match=f"(?s){message}") as failure:
        learn(FlagTeacher(script(RULE.format(action)), FLAGS), journal=tmp_path / "journal")
    assert "-a" in str(failure.value)
    assert '"y": "1"' not in (tmp_path / "journal").read_text()


def test_crashes_and_hangs_can_count_as_true(script):
    assert FlagTeacher(script("kill -TERM $$"), FLAGS, crash_is_true=True).member(0) == 1
    assert FlagTeacher(script(HANG), FLAGS, hang_is_true=True, query_timeout=0.05).member(0) == 1
    with pytest.raises(TeacherError, match="still ran"):
        FlagTeacher(script(HANG), FLAGS, crash_is_true=True, query_timeout=0.05).member(0)


def test_the_time_limit_of_the_run_is_not_a_hang(script):
    result = learn(FlagTeacher(script(HANG), FLAGS, hang_is_true=True, query_timeout=500), timeout=0.3)
    assert (result.status, result.answers) == ("stopped", {})


COUNT = 'n=$(($(cat "$here/n" 2>/dev/null || echo 0) + 1)); echo $n > "$here/n"\n'


def test_a_learner_that_trusts_its_answers_catches_a_fluke(script):
    with pytest.raises(TeacherError, match=r"(?s)two answers conflict.*--repeat"):
        learn(FlagTeacher(script(COUNT + "[ $n != 9 ]"), FLAGS[:5]), learner="cdnf")


def test_a_target_that_stays_flaky_is_caught_early(script):
    with pytest.raises(TeacherError, match="two answers conflict"):
        learn(FlagTeacher(script(COUNT + "[ $((n % 7)) != 0 ]"), FLAGS), max_queries=400, learner="cdnf")


def test_a_majority_outvotes_flukes(script):
    command = script(COUNT + "[ $((n % 7)) = 0 ] && exit 1\n" + RULE.format("exit 1"))
    result = learn(FlagTeacher(command, FLAGS[:4], repeat=3))
    assert (result.status, result.formula) == ("tested", "-a & -c")
    assert result.outputs[0].flakiness.false_failures[1] > 0.05  # the flukes are not hidden


def test_a_failure_keeps_the_answers_of_parallel_runs(script):
    box = script(
        'echo >> "$here/log"; [ $(wc -l < "$here/log") -ge 70 ] && mkdir "$here/once" && exit 126\n'
        + RULE.format("exit 1")
    )
    with pytest.raises(TeacherError, match="126") as failure:
        learn(FlagTeacher(box, [*FLAGS, *(f"-x{i}" for i in range(30))], jobs=3), epsilon=0.01, check=False)
    assert len(failure.value.answers) == Path(box[1]).with_name("log").read_text().count("\n") - 1


def test_runs_overlap_with_jobs(script):
    meet = 'mkdir "$here/busy" || { touch "$here/met"; exit 0; }; sleep 0.02; rmdir "$here/busy"'
    box = script(meet)
    learn(FlagTeacher(box, FLAGS[:4], jobs=2))
    assert Path(box[1]).with_name("met").exists()


def test_what_a_run_leaves_behind_is_killed(script, tmp_path):
    FlagTeacher(script('sleep 600 & echo $! > "$here/pid"'), FLAGS).member(0)
    assert eventually(lambda: is_gone(tmp_path / "pid"))


@pytest.mark.parametrize(("door", "status"), [("command", 3), ("library", -signal.SIGTERM)])
def test_sigterm_ends_the_children_too(script, tmp_path, door, status):
    box = script(HANG)
    arguments = {
        "command": ["-m", "oraclelearn", "learn", "--run", join(box), "--flags=-a", "--no-journal"],
        "library": ["-c", f"import oraclelearn as o; o.learn(o.FlagTeacher({box}, ['-a']))"],
    }
    with subprocess.Popen([sys.executable, *arguments[door]], stdout=subprocess.DEVNULL) as process:
        started = eventually((tmp_path / "pid").exists)
        process.terminate()
    assert started and process.returncode == status
    assert eventually(lambda: is_gone(tmp_path / "pid"))


@pytest.mark.parametrize("jobs", [1, 3])
def test_an_oracle_shows_its_outputs_by_answering(script, tmp_path, jobs):
    cases = r"11*) printf '1 1\r\n\n';; ?1*) echo 01;; *) echo 00;;"
    box = script(f'while read x; do echo >> "$here/log"; case $x in {cases} esac; done')
    for _ in range(2):  # the journal then spares even the first query
        result = learn(LineTeacher(box, 14, jobs=jobs), journal=tmp_path / "journal")
        assert (result.status, result.formula) == ("tested", "f0 = x0 & x1\nf1 = x1")
        assert result.queries.total + result.checks.total == len((tmp_path / "log").read_text())


@pytest.mark.parametrize(
    ("teacher", "text", "message"),
    [
        (LineTeacher, "exit 7", "exited with status 7 before it answered"),
        (LineTeacher, "while read x; do echo maybe; done", "malformed.*query: 0000.*reply: 'maybe'"),
        (LineTeacher, "read x; echo 1; while read x; do echo 10; done", "'10' is not a string of 1 "),
        (LineTeacher, r"while read x; do printf '0\n0\n'; done", "which no query asked for"),
        (JsonTeacher, "while read x; do echo yes; done", "malformed reply"),
        (JsonTeacher, """while read x; do echo '{"yes": "no"}'; done""", "true or false"),
        (JsonTeacher, """while read x; do echo '{"yes": false}'; done""", "needs a counterexample"),
        (JsonTeacher, """while read x; do echo '{"yes": false, "x": "1"}'; done""", "4 zeros and ones"),
        (JsonTeacher, """while read x; do echo '{"yes": false, "x": "1111"}'; done""", "answers conflict"),
    ],
)
def test_a_failing_program_is_named_with_its_query(script, teacher, text, message):
    with pytest.raises(TeacherError, match=f"(?s){message}"):
        learn(teacher(script(text), 4))


def test_a_silent_program_is_a_failure(script):
    with pytest.raises(TeacherError, match=r"(?s)no answer in 0\.1 s.*flush"):
        learn(JsonTeacher(script(HANG), 4, query_timeout=0.1))


@pytest.mark.parametrize(
    ("command", "flags", "options", "message"),
    [
        ("no-such-program", ["-a"], {}, "names no program"),
        ("sh", ["-a", "-a"], {}, "given 2 times"),
        ("sh", "-a,-b", {}, "list of names"),
        ("sh -c 'cc {flags}'", ["-a;b"], {}, "word of its own"),
        ("A=1", ["-a"], {}, "must follow the variables"),
        ("A=1 ./a=b", ["-a"], {}, "must follow the variables"),
        ("A=1 no-such-program", ["-a"], {}, "names no program"),
        ("sh", ["-a"], {"skip_other_failures": True}, "needs --output-matches"),
        ("sh", ["-a"], {"repeat": 2}, "odd"),
    ],
)
def test_bad_commands_are_refused(command, flags, options, message):
    with pytest.raises(InputError, match=message):
        FlagTeacher(command, flags, **options)


@pytest.mark.parametrize("protocol", ["mem+eq", "eq", "sub+sup"])
def test_counts_match_the_referee(shared, tmp_path, protocol):
    referee, target = [sys.executable, shared / "tools/referee.py"], ["--random", "7,2,3"]
    teacher = JsonTeacher([*referee, "teach", *target, "--tally", tmp_path / "tally"], 7)
    result = learn(teacher, protocol=protocol)
    assert result.status == "proved"
    assert json.loads((tmp_path / "tally").read_text()) == result.queries.by_type
    result.save(tmp_path / "learned.aag")
    subprocess.run([*referee, "check", *target, "--learned", tmp_path / "learned.aag"], check=True)
