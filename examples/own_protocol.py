"""Two types of query of one's own, compared with the standard Mem and Eq.

Both ask about a cube: the points at which some inputs have fixed values. `--0` is the cube where x2 is 0.
The class is that of the functions that are 1 at just one of 8 points, so a cube allows a binary search.

With arguments, this script is the command line, and knows the two types:

    python examples/own_protocol.py compare --class monomial --inputs 4 --protocols eq,count --out report
"""

import sys

import oraclelearn
from oraclelearn import QueryType, compare, register_query


def count(f, h, inside):
    """At how many points of the cube is the target 1? `f` and `inside` are truth tables."""
    return [(f & inside).bit_count()]


def empty(graph, h, inside):
    """Claims 1 nowhere, and 0 inside the cube. As the type is restricted, a "no" names no point."""
    return False, inside


register_query(QueryType("count", answers=count, takes_cube=True, takes_hypothesis=False))
register_query(QueryType("empty", empty, restricted=True, takes_cube=True, takes_hypothesis=False))

if sys.argv[1:]:
    oraclelearn.cli.main()
else:
    protocols = ["mem", "eq", "count", "empty"]
    comparison = compare("singleton", 3, protocols=protocols, teachers=["adversary"], seeds=1, workers=1)
    for row in comparison.summary():
        print(f"{row['protocol']}: {row['worst']:g} queries; the optimum is {row['learning_complexity']}")
