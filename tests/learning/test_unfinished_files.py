"""A result that stopped says what it lacks, on the terminal and in its files."""

import shutil
import subprocess
from dataclasses import replace

import networkx
import pytest

from oraclelearn import Status, learn
from oraclelearn.formats import read_netlist
from oraclelearn.session.outcome import Output


@pytest.fixture(scope="module")
def whole():
    return learn(lambda a, b: (a and b, a or b), outputs=["sure", "guess"])


@pytest.fixture(scope="module")
def stopped(whole):
    missing = (Output(name, domain=whole.domain) for name in ["a\n.end --> \\", *"pqrst"])
    outputs = (whole[0], replace(whole[1], status=Status.STOPPED), *missing)
    return replace(whole, status=Status.STOPPED, outputs=outputs)


def test_the_first_outputs_that_were_not_reached_are_named(stopped):
    assert "not reached: 6 of 8 outputs (" in str(stopped) and ", p, q, r, s, …)" in str(stopped)


@pytest.mark.parametrize("extension", ["pla", "blif", "aag", "aig", "bnet", "v", "graphml", "truth"])
def test_comments_name_the_gaps_and_change_nothing_else(whole, stopped, extension, tmp_path):
    plain, noted = tmp_path / f"plain.{extension}", tmp_path / f"noted.{extension}"
    whole.save(plain)
    stopped.save(noted)
    text = noted.read_bytes()
    for comment in (b'unproved output: "guess" (stopped)', b'missing output: "t"'):
        assert (comment in text) == (extension != "truth")
    assert b'output: "sure"' not in text and b"Unfinished" not in plain.read_bytes()
    if extension == "graphml":
        assert networkx.read_graphml(noted).edges == networkx.read_graphml(plain).edges
    elif extension != "v":
        assert read_netlist(noted) == read_netlist(plain)
    if extension in ("pla", "blif", "aig", "v") and (abc := shutil.which("berkeley-abc")):
        said = subprocess.run([abc, "-c", f"cec {plain} {noted}"], capture_output=True, text=True).stdout
        assert "are equivalent" in said
