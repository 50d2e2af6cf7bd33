"""Boolean networks in BoolNet's format: a line `name, expression` for each update rule."""

import re

from oraclelearn.formats import names
from oraclelearn.formats.expression import Token, evaluate
from oraclelearn.formats.netlist import Netlist
from oraclelearn.formats.text import MAX_PORTS, content_lines, excerpt, fault, located
from oraclelearn.formula import PLAIN_NAME, two_level
from oraclesolvers.circuit import FALSE, TRUE
from oraclesolvers.graph import Graph

_HEADER = re.compile(r"targets\s*,\s*(factors|functions)", re.IGNORECASE)
_TARGET = re.compile(rf"\s*({PLAIN_NAME})\s*")
_CONSTANTS = {"false": FALSE, "true": TRUE}


def parse_bnet(text: str) -> Netlist:
    """Every variable is an input of every rule: first those with a rule, then the network's own inputs."""
    rules = _rules(text)
    graph = Graph()
    variables = {name: graph.input() for name in rules}

    def signal(token: Token) -> int:
        if token.text not in variables:
            if token.text.lower() in _CONSTANTS:
                return _CONSTANTS[token.text.lower()]
            variables[token.text] = graph.input()
        return variables[token.text]

    outputs = []
    for number, line in rules.values():
        with located(f"line {number}"):
            outputs.append(evaluate(line, graph, signal, start=line.index(",") + 1))
        if len(variables) > MAX_PORTS:
            raise fault(number, f"there are more variables than the limit of {MAX_PORTS:,}")
    return Netlist(graph.extract(list(variables.values()), outputs), tuple(variables), tuple(rules))


def _rules(text: str) -> dict[str, tuple[int, str]]:
    rules: dict[str, tuple[int, str]] = {}
    for number, line in content_lines(text):
        if not rules and _HEADER.fullmatch(line):
            continue
        before, comma, _ = line.partition(",")
        target = _TARGET.fullmatch(before)
        if not (comma and target) or target[1].isdigit():
            raise fault(number, f"expected 'name, expression', not {excerpt(line)}")
        if target[1] in rules:
            raise fault(number, f"{excerpt(target[1])} already has a rule on line {rules[target[1]][0]}")
        rules[target[1]] = number, line
    if not rules:
        raise fault(1, "the network has no rule")
    return rules


def to_bnet(netlist: Netlist) -> str:
    """An output named like an input is that variable's rule. Rules are DNFs, since the format has no XOR."""
    variables = list(dict.fromkeys([*netlist.input_names, *netlist.output_names]))
    spelling = dict(zip(variables, names.respell(variables, _identifier), strict=True))
    words = [spelling[name] for name in netlist.input_names]
    rules = zip(netlist.output_names, netlist.two_level(), strict=True)
    return "targets, factors\n" + "".join(
        f"{spelling[name]}, {two_level(cover, words, not_='!')}\n" for name, cover in rules
    )


def _identifier(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "_", name)
    return name if name[:1].isalpha() and name.lower() not in _CONSTANTS else f"v_{name.lstrip('_')}"
