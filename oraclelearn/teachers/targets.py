"""From whatever a user passes as a target to a teacher."""

from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from oraclelearn.errors import InputError
from oraclelearn.formats import Netlist, names, read_target
from oraclelearn.teachers.base import port_names
from oraclesolvers.circuit import Circuit
from oraclesolvers.graph import build


def open_target(target: Any, inputs: int | Sequence[str] | None) -> Netlist | None:
    """The netlist of a file, an expression, a circuit or a PyEDA object. None for a black box.

    `inputs` names a bare circuit's inputs, and may order a netlist's or add some that it does not use.
    """
    if isinstance(target, Circuit):
        labels = port_names(target.inputs if inputs is None else inputs, names.input_names)
        if len(labels) != target.inputs:
            raise InputError(f"the target has {target.inputs} inputs, not {len(labels)}")
        return Netlist(target, labels, names.output_names(len(target.outputs)))
    if isinstance(target, str | Path):
        target = read_target(target)
    elif _is_pyeda(target[0] if isinstance(target, list | tuple) and target else target):
        from oraclelearn.formats.pyeda import from_pyeda

        target = from_pyeda(target)
    if not isinstance(target, Netlist):
        return None
    if inputs is None or (isinstance(inputs, Integral) and inputs == len(target.input_names)):
        return target
    return _over(target, port_names(inputs, names.input_names))


def _is_pyeda(value: object) -> bool:
    return type(value).__module__.startswith("pyeda.")  # so that PyEDA need not be imported


def _over(netlist: Netlist, labels: tuple[str, ...]) -> Netlist:
    position = {label: i for i, label in enumerate(labels)}
    for name in netlist.input_names:
        if name not in position:
            raise InputError(
                f"the target has {len(netlist.input_names)} inputs of its own, and {name!r} is not among "
                f"the {len(labels)} that were given"
            )

    def moved(circuit: Circuit) -> Circuit:
        order = [position[name] for name in netlist.input_names]
        return build(len(labels), lambda graph, x: graph.apply(circuit, [x[i] for i in order]))

    return Netlist(
        moved(netlist.circuit), labels, netlist.output_names, netlist.dont_cares and moved(netlist.dont_cares)
    )
