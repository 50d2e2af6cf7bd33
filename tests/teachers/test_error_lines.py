"""Which line of a failing run is quoted. In each sample it is marked by >."""

import pytest

from oraclelearn import FlagTeacher
from oraclelearn.teachers.error_lines import error_line

MAKE = "make: *** [Makefile:3: app] Error 1"


@pytest.mark.parametrize(
    ("errors", "output"),
    [
        (f"a.c: In function 'f':\n>a.c:2:5: error: unused 'x'\ncc1: all warnings being errors\n{MAKE}", ""),
        (f">a.c:(.text+0x5): undefined reference to `g'\ncollect2: error: ld returned 1\n{MAKE}", ""),
        (">cc1: fatal error: b.c: No such file or directory\ncompilation terminated.", ""),
        (">make: invalid option -- 'D'\nUsage: make [options]\nReport bugs to the list", ""),
        ('a.c:1: warning: error: odd\n  1 | puts("error: x");\n>a.c:9: error: real\n1 error generated.', ""),
        ("Traceback (most recent call last):\n    raise KeyError\n>KeyError: 3\ncleaning up", ""),
        (">error[E0308]: mismatched types\nerror: could not compile", ""),
        (">app: a.c:4: main: Assertion `n' failed.\nAborted", ""),
        (f"starting\n>the sums differ\n{MAKE}", "error: expected by the test"),
        (MAKE, "cc -Werror -Wno-error=x error.c\n>E   assert 1 == 2\nFAILED test_a.py::test_b"),
        ("", "FAILED: a.o\n>a.c:1: error: bad\nninja: build stopped: subcommand failed."),
        (f">{MAKE}", "0 errors"),
    ],
)
def test_the_line_that_names_the_error_is_quoted(errors, output):
    (marked,) = (line[1:] for line in f"{errors}\n{output}".splitlines() if line.startswith(">"))
    assert error_line(errors.replace(">", "").encode(), output.replace(">", "").encode()) == marked


@pytest.mark.parametrize("stream", [1, 2])
def test_it_is_found_far_from_the_end(script, stream):
    teacher = FlagTeacher(script(f"(echo 'error: early'; seq 9999) >&{stream}; exit 1"), ["-a"])
    assert teacher.member(0) == 1 and teacher.endings[0].message == "error: early"
