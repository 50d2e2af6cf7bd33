"""Settles the classes and the protocol before the first query, and refuses jobs that cannot succeed."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Integral, Real

from oraclelearn.classes.base import AnyClass, ConceptClass, Unbounded
from oraclelearn.classes.dnf import Dnf
from oraclelearn.classes.registry import parse_class
from oraclelearn.classes.sketch import Sketch
from oraclelearn.errors import InputError
from oraclelearn.formats import names
from oraclelearn.protocols import EQ, MEM, QUERY_TYPES, SUB, SUP, Protocol, QueryType, parse_types
from oraclelearn.teachers.base import Teacher, port_names

SMALL_DOMAIN = 10  # inputs; up to here, asking every point is an option
MIN_EPSILON, MIN_DELTA = 1e-6, 1e-30

Ports = int | Sequence[str]


def choose_protocol(
    spec: str | Sequence[str | QueryType],
    concepts: AnyClass,
    hypotheses: str | AnyClass | None,
    costs: Mapping[str, float],
    teacher: Teacher,
) -> Protocol:
    types = _query_types(spec)
    _check_costs(costs, types)
    by_tests = teacher.answers(MEM) and (
        not teacher.answers(EQ) if EQ in types else types == (MEM,) and _mem_alone_cannot_end(concepts)
    )
    for query_type in types:
        if not teacher.answers(query_type) and not (by_tests and query_type == EQ):
            able = ", ".join(name for name, other in QUERY_TYPES.items() if teacher.answers(other))
            raise InputError(f"this target cannot answer {query_type.name} queries; it answers only {able}")
    if by_tests and EQ not in types:
        types += (EQ,)
    if hypotheses is None:
        hypotheses = Unbounded(concepts.inputs, "circuit") if isinstance(concepts, Unbounded) else concepts
    elif hypotheses != concepts:
        hypotheses = parse_class(hypotheses, concepts.inputs)
    return Protocol(types, hypotheses, {name: float(cost) for name, cost in costs.items()}, by_tests)


def _query_types(spec: str | Sequence[str | QueryType]) -> tuple[QueryType, ...]:
    parts = spec if isinstance(spec, list | tuple) and spec else [spec]
    listed = ([part] if isinstance(part, QueryType) else parse_types(str(part)) for part in parts)
    return tuple(dict.fromkeys(chain.from_iterable(listed)))


def _check_costs(costs: Mapping[str, float], types: Sequence[QueryType]) -> None:
    known = list(dict.fromkeys([*QUERY_TYPES, *(query_type.name for query_type in types)]))
    for name, cost in costs.items():
        if name not in known:
            raise InputError(f"a cost is given for {name!r}, which is none of {', '.join(known)}")
        if not (isinstance(cost, Real) and 0 < cost < math.inf):
            raise InputError(f"the cost of {name} must be a positive number, not {cost!r}")


def _mem_alone_cannot_end(concepts: AnyClass) -> bool:
    return isinstance(concepts, Unbounded) or _hides_a_point(concepts)


def _hides_a_point(concepts: AnyClass) -> bool:
    """Whether the class holds a constant and all its changes at one point, of too many to ask."""
    if concepts.inputs <= SMALL_DOMAIN:
        return False
    if isinstance(concepts, Dnf):
        return concepts.terms > 0 and (concepts.width is None or concepts.width >= concepts.inputs)
    return isinstance(concepts, Unbounded)


def refuse_exponential(concepts: AnyClass, protocol: Protocol) -> None:
    """Only Sup or Eq finds a lone one among zeros, and only Sub or Eq a lone zero among ones."""
    if not _hides_a_point(concepts) or not set(protocol.types) <= {MEM, SUB, SUP}:
        return
    needed = [SUB if concepts.negated else SUP] if isinstance(concepts, Dnf) else [SUB, SUP]
    if missing := [query_type.name for query_type in needed if query_type not in protocol]:
        size = "a width" if isinstance(concepts, Dnf) else "a size and a width"
        raise InputError(
            f"under {protocol} this class can take 2^{concepts.inputs} queries whatever the learner does: "
            f"give the class {size}, add eq or {'+'.join(missing)} to the protocol, or set --max-queries"
        )


def choose_outputs(teacher: Teacher, concepts: AnyClass, only: str | int | None) -> list[list[int]]:
    """The outputs to learn, in groups that are learned together. Only a sketch has larger groups than one."""
    labels = list(teacher.output_names)
    if isinstance(concepts, Sketch):
        _check_order("inputs", concepts.input_names, teacher.input_names)
        if len(concepts.output_names) > 1:
            if only is not None:
                raise InputError("a sketch's outputs are learned together, so --only cannot pick one")
            if len(concepts.output_names) != len(labels):
                raise InputError(
                    f"the sketch has {len(concepts.output_names)} outputs, and the target {len(labels)}"
                )
            _check_order("outputs", concepts.output_names, labels)
            return [list(range(len(labels)))]
    return [[j] for j in range(len(labels))] if only is None else [[names.output_index(labels, only)]]


def _check_order(kind: str, sketch: Sequence[str], target: Sequence[str]) -> None:
    if set(sketch) == set(target) and tuple(sketch) != tuple(target):
        raise InputError(
            f"sketch and target list their {kind} in two orders, but they are matched by position"
        )


def black_box_ports(
    inputs: Ports | None, outputs: Ports | None, concepts: str | AnyClass
) -> tuple[Ports, Ports | None]:
    """What is not given comes from the class, if that fixes its inputs."""
    if inputs is not None and outputs is not None:
        return inputs, outputs
    if inputs is None and concepts == "dnf":
        raise InputError("a black box needs the number of inputs, or their names: --inputs N, or inputs=N")
    count = None if inputs is None else len(port_names(inputs, names.input_names))
    concepts = parse_class(concepts, count)
    if not isinstance(concepts, Sketch):
        return concepts.inputs if inputs is None else inputs, outputs
    if inputs is None or isinstance(inputs, int):
        inputs = concepts.input_names
    return inputs, concepts.output_names if outputs is None else outputs


def check_numbers(
    seed: int, max_queries: int | None, timeout: float | None, epsilon: float, delta: float
) -> None:
    for name, count in (("seed", seed), ("query budget", max_queries or 0)):
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"the {name} must be a whole number from 0 up, not {count!r}")
    if timeout is not None and not (isinstance(timeout, Real) and timeout >= 0):
        raise InputError(f"the time limit must be a number of seconds, not {timeout!r}")
    for name, chance, least in (("epsilon", epsilon, MIN_EPSILON), ("delta", delta, MIN_DELTA)):
        if not (isinstance(chance, Real) and least <= chance < 1):
            raise InputError(f"{name} must be at least {least:g} and below 1, not {chance!r}")


def class_label(concepts: str | AnyClass) -> str:
    """For a journal's settings, so it is the same in every run."""
    if isinstance(concepts, ConceptClass):
        return f"{type(concepts).__name__} with {concepts.name_bits} name bits"
    return concepts if isinstance(concepts, str) else concepts.form
