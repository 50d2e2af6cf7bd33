"""How a configuration becomes a command, and its run an answer."""

import subprocess
from pathlib import Path

import pytest

from oraclelearn import SKIP, FlagTeacher, InputError, TeacherError, learn
from oraclelearn.teachers import flags

OPTIONS = {"opt": ["", "-O1", "a 'b'"], "n": range(1, 5), "cc": ["x", ""], "-g": [False, True]}
LIST = 'printf "<%s>" "$@" > "$here/seen"'


def test_values_are_arguments_or_fill_words_and_are_read_back(script, tmp_path):
    teacher = FlagTeacher([*script(LIST), "-j{n}", "{flags}", "{cc}", "${n}{print}"], OPTIONS)
    domain, seen = teacher.domain, tmp_path / "seen"
    teacher.member(domain.point({}))
    assert seen.read_text() == "<-j1><x><${n}{print}>"
    x = domain.point({"opt": "a 'b'", "n": 3, "cc": "", "-g": True})
    teacher.member(x)
    assert seen.read_text() == "<-j3><a 'b'><-g><${n}{print}>"
    assert domain.point(teacher.invocation.read(teacher.invocation.pasteable(x) + " cc=")) == x
    assert all(domain.point(teacher.invocation.read(teacher.show(y))) == y for y in domain.listed[1:])


def test_a_pasted_command_does_what_the_run_did(script, tmp_path):
    box = script('touch "${1#$2=}" && [ -d "$3" ] && [ "$4" = 0 ] && echo "$3" >> "$here/log" && exit 7')
    teacher = FlagTeacher([*box, "{opt}={tmp}/a b", "{opt}", "{tmp}", "{job}"], {"opt": ["x", "$(y) 'z"]})
    assert teacher.member(1) == teacher.member(1) == 1
    folders = set((tmp_path / "log").read_text().split())
    assert len(folders) == 2 and not any(Path(folder).exists() for folder in folders)
    pasted = subprocess.run(teacher.invocation.pasteable(1), shell=True, env={"TMPDIR": tmp_path})
    assert pasted.returncode == teacher.endings[1].status == 7


def test_an_option_can_name_the_program():
    assert learn(FlagTeacher("{program}", {"program": ["true", "false"]})).formula == 'program == "false"'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-O2", "did you mean -O1"), ("1", "write a=1 or b=1"), ("a=1 a=2", "two values"), ("'", "cannot read")],
)
def test_unclear_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=f"in the failing configuration, .*{message}"):
        learn(FlagTeacher("true", {"a": [1, 2], "b": [1, 2], "c": ["", "-O1"]}), failing=arguments)


@pytest.mark.parametrize(
    ("text", "conditions", "outcome", "message"),
    [
        (r"printf 'a\n\033[31mlast\033[0m\n ^~~\n' >&2; exit 1", {}, 1, "last"),
        ("echo bad thing; seq 9999", {"output_matches": "^bad"}, 1, "bad thing"),
        (r"printf 'bad\r\n' >&2; seq 9999 >&2; kill -ABRT $$", {"output_matches": "bad$"}, 1, "bad"),
        ("echo other; kill -SEGV $$", {"output_matches": "bad"}, 0, ""),
        ("echo bad; exit 125", {"output_matches": "bad"}, SKIP, None),
        ("echo bad; exit 1", {"output_matches": "bad", "exit_status": 2}, 0, ""),
        ("exit 125", {"exit_status": [0, 125]}, 1, ""),
        ("kill -SEGV $$", {"exit_status": 139}, 1, ""),
        ("exit 1", {"slower_than": 60}, 0, ""),
        ("echo error: other", {"output_matches": "bad", "skip_other_failures": True}, 0, None),
        ("exit 1", {"output_matches": "bad", "skip_other_failures": True}, SKIP, None),
        ("sleep 600", {"slower_than": 0.05}, 1, ""),
        ("sleep 0.1; exit 2", {"slower_than": 0.05, "exit_status": 2}, 1, ""),
        (r"printf 'b\r\n\n a \nb'; exit 1", {"labels": True}, {"a", "b"}, ""),
        ("echo a; kill -SEGV $$", {"labels": True, "crash_is_true": True}, {"a", "(crash)"}, ""),
    ],
)
def test_what_counts_as_failing(script, text, conditions, outcome, message):
    teacher = FlagTeacher(script(f"ulimit -c 0; {text}"), ["-a"], **conditions)
    assert teacher.member(0) == outcome
    assert [ending.message for ending in teacher.endings.values()] == [message] * (message is not None)


def test_output_past_the_limit_is_no_answer(script, monkeypatch):
    monkeypatch.setattr(flags, "OUTPUT_BYTES", 1000)
    with pytest.raises(TeacherError, match="more than the limit"):
        FlagTeacher(script("echo bad; seq 9999"), ["-a"], output_matches="bad").member(0)


def test_a_journal_knows_what_counted_as_failing(tmp_path):
    kinds = [{}, {"output_matches": "a"}, {"output_matches": "b"}, {"exit_status": 1}, {"labels": True}]
    for i, first in enumerate(kinds):
        learn(FlagTeacher("false", ["-a"], **first), journal=tmp_path / str(i), max_queries=1)
        for other in kinds[:i] + kinds[i + 1 :]:
            with pytest.raises(InputError, match="its criterion is"):
                learn(FlagTeacher("false", ["-a"], **other), journal=tmp_path / str(i))
