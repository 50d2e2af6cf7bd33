"""Learn the exact formula of a Boolean black box from as few queries as information allows."""

from importlib import import_module
from typing import Any

# Public names load on first use, so that the command line starts quickly.
_HOME = {
    "ConceptClass": "classes.base",
    "InputError": "errors",
    "Netlist": "formats",
    "read_netlist": "formats",
    "write_netlist": "formats",
    "TeacherError": "errors",
    "FlagTeacher": "teachers.flags",
    "JsonTeacher": "teachers.pipes",
    "LineTeacher": "teachers.pipes",
    "Teacher": "teachers.base",
    "Result": "result",
    "learn": "learning",
    "parse_class": "classes.registry",
    "register": "classes.registry",
    "QueryType": "protocols",
    "compare": "analysis.compare",
    "dimension": "analysis.dimension",
    "minimize": "analysis.minimize",
    "run_sweep": "sweep",
    "export_suite": "bench.suite",
    "record_run": "bench.suite",
    "race": "bench.racing",
    "race_learning": "bench.whole_runs",
}

__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
