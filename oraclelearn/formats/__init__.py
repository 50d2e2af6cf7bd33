"""Readers and writers of Boolean functions."""

from oraclelearn.formats.expression import parse_expression
from oraclelearn.formats.files import READERS, WRITERS, check_output, read_netlist, read_target, write_netlist
from oraclelearn.formats.netlist import Netlist

__all__ = [
    "READERS",
    "WRITERS",
    "Netlist",
    "check_output",
    "parse_expression",
    "read_netlist",
    "read_target",
    "write_netlist",
]
