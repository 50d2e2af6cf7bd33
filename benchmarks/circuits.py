"""Circuits under each protocol, against CEGIS and distinguishing inputs.

python -m benchmarks.circuits [--full]

A target needs all its inputs, and no gate of it can give way to an earlier signal.
A cell is the mean of queries and seconds.
"""

import random
from dataclasses import replace

from benchmarks.bounded import race, warm_up
from benchmarks.tables import fresh_seeds, header, row, wants_full
from oraclelearn.classes.circuit import Circuits
from oraclesolvers.circuit import AND, Circuit

BASELINES = {"mem": "distinguishing", "eq": "cegis", "mem+eq": "cegis", "sub+sup": "cegis"}
BASELINES |= {"sub": "distinguishing", "sup": "distinguishing"}
FRESH_OPERAND = 0.8  # the chance that a gate reads something that no gate has read


def random_circuit(circuits: Circuits, seed: int) -> Circuit:
    """A function of all its n inputs has no circuit of fewer than n - 1 gates."""
    rng, first = random.Random(seed), circuits.inputs + 1
    while True:
        unread, steps = list(range(1, first)), []
        for node in range(first, first + circuits.gates):
            fresh = len(unread) >= 2 and rng.random() < FRESH_OPERAND
            operands = rng.sample(unread if fresh else range(1, node), 2)
            unread = [*(other for other in unread if other not in operands), node]
            steps.append((rng.choice(circuits.operators), *operands))
        circuit = circuits.concept(circuits.encode(steps, 2 * unread[-1] + rng.randrange(2)))
        if (
            len(circuit.gates) == circuits.gates
            and _needs_every_input(circuit)
            and _needs_every_gate(circuit)
        ):
            return circuit


def _needs_every_input(circuit: Circuit) -> bool:
    points = range(1 << circuit.inputs)
    return all(circuit.at([x ^ 1 << i for x in points]) != circuit.at(points) for i in range(circuit.inputs))


def _needs_every_gate(circuit: Circuit) -> bool:
    gates, table = circuit.gates, circuit.truth_tables()
    return all(
        replace(circuit, gates=(*gates[:i], (AND, wire, wire), *gates[i + 1 :])).truth_tables() != table
        for i in range(len(gates))
        for wire in range(2 * (1 + circuit.inputs + i))
    )


def main(full: bool) -> None:
    seeds, limit = (10, 120) if full else (3, 10)
    small, large = Circuits(6, 5), Circuits(8, 7)
    cases = [(small, protocol) for protocol in BASELINES]
    cases += [(large, protocol) for protocol in (BASELINES if full else ["mem", "mem+eq", "sub+sup"])]
    cases.append((Circuits(10, 12), "mem+eq"))
    warm_up(Circuits(5, 4), random_circuit(Circuits(5, 4), 0))
    header("Inputs, gates", "Protocol", "General", "Baseline", "Baseline's result")
    for circuits, protocol in cases:
        targets = [random_circuit(circuits, seed) for seed in fresh_seeds(seeds)]
        ours = race(circuits, targets, max(limit, 60), protocol=protocol)
        theirs = race(circuits, targets, limit, protocol=protocol, learner=BASELINES[protocol])
        row(f"{circuits.inputs}, {circuits.gates}", protocol, ours, BASELINES[protocol], theirs)


if __name__ == "__main__":
    main(wants_full(__doc__))
