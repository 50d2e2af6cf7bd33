"""Class specs such as 'dnf:terms=4,width=3'. A class's options are the parameters of its factory."""

import inspect
import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from oraclelearn.classes.base import AnyClass, ConceptClass
from oraclelearn.errors import InputError

MAX_OPTION = 100_000
MAX_NAME_BITS = 1_000_000

Factory = Callable[..., AnyClass]

# A factory is a class or a function with a parameter `inputs`. Those given as text load on first use.
CLASSES: dict[str, Factory | str] = {
    "dnf": "classes.families:dnf",
    "cnf": "classes.families:cnf",
    "circuit": "classes.families:circuit",
    "junta": "classes.junta:Junta",
    "k": "classes.k:K",
    "singleton": "classes.simple:Singleton",
    "monomial": "classes.simple:monomial",
    "monotone-dnf": "classes.simple:MonotoneDnf",
    "parity": "classes.simple:Parity",
    "interval": "classes.simple:Interval",
    "threshold": "classes.threshold:Threshold",
    "decision-list": "classes.decision:DecisionList",
    "decision-tree": "classes.decision:DecisionTree",
    "table": "classes.table:read_table",
    "sketch": "classes.sketch:read_sketch",
}


def register(name: str, factory: Factory) -> None:
    """Make a class available in specs. The first line of the factory's docstring describes it."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise InputError(f"a class name is made of lower-case letters, digits, '-' and '_', unlike {name!r}")
    if name == "csc" or isinstance(CLASSES.get(name), str):
        raise InputError(f"the class name {name!r} is taken")
    CLASSES[name] = factory


def parse_class(spec: str | AnyClass, inputs: int | None = None) -> AnyClass:
    """The class that a spec names; a class stands for itself. Some classes fix their number of inputs."""
    concepts = _build(spec, inputs) if isinstance(spec, str) else spec
    if not isinstance(concepts, AnyClass):
        raise InputError(f"a class is a spec such as 'dnf:terms=4' or a ConceptClass, not {spec!r}")
    if isinstance(concepts, ConceptClass) and concepts.name_bits > MAX_NAME_BITS:
        raise InputError(f"the class is too large: its names have more than {MAX_NAME_BITS:,} bits")
    own_inputs = getattr(concepts, "target_inputs", concepts.inputs)
    if inputs is not None and own_inputs != inputs:
        raise InputError(f"the class has {own_inputs} inputs, not {inputs}")
    return concepts


def description(name: str) -> str:
    return (inspect.getdoc(_factory(name)) or "").partition("\n")[0]


def usage(name: str) -> str:
    """The form of a class's spec, such as 'junta:k=N'. Options in brackets may be left out."""
    text = ""
    for option in _options(_factory(name)).values():
        kind = _kind(option)
        part = "FILE" if kind is Path else f"{option.name}={_placeholder(kind)}"
        part = f",{part}" if text else part
        text += part if option.default is option.empty else f"[{part}]"
    return f"{name}:{text}" if text else name


def _factory(name: str) -> Factory:
    if name not in CLASSES:
        raise InputError(f"unknown class {name!r}: choose from {', '.join(sorted([*CLASSES, 'csc']))}")
    entry = CLASSES[name]
    if not isinstance(entry, str):
        return entry
    module, attribute = entry.split(":")
    return getattr(import_module(f"oraclelearn.{module}"), attribute)


def _options(factory: Factory) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(factory, eval_str=True).parameters
    return {name: parameter for name, parameter in parameters.items() if name != "inputs"}


def _build(spec: str, inputs: int | None) -> AnyClass:
    name, _, text = spec.partition(":")
    name = name.strip().lower()
    if name == "csc":
        return import_module("oraclelearn.csc.catalog").parse(text)
    factory = _factory(name)
    try:
        arguments = parse_options(factory, text)
    except InputError as error:
        raise InputError(f"in the class {spec!r}, {error}; the form is {usage(name)}") from None
    if parameter := inspect.signature(factory).parameters.get("inputs"):
        if inputs is not None:
            arguments["inputs"] = _convert("inputs", int, str(inputs))
        elif parameter.default is parameter.empty:
            raise InputError(f"the class {name!r} needs the number of inputs")
    return factory(**arguments)


def parse_options(factory: Factory, text: str) -> dict[str, Any]:
    """The factory's arguments, from text such as 'terms=4,width=3'."""
    options, parts = _options(factory), text.split(",")
    arguments: dict[str, Any] = {}
    first = next(iter(options.values()), None)
    if first and _kind(first) is Path:  # a file's name may hold commas, so it runs up to the first option
        end = next((i for i, part in enumerate(parts) if i and "=" in part), len(parts))
        parts[:end] = [f"{first.name}={','.join(parts[:end])}"]
    for part in filter(str.strip, parts):
        key, _, value = (piece.strip() for piece in part.partition("="))
        key = key.lower()
        if key not in options:
            raise InputError(f"there is no option {key!r}")
        if key in arguments:
            raise InputError(f"{key} is given twice")
        if not value:
            raise InputError(f"{key} needs a value")
        arguments[key] = _convert(key, _kind(options[key]), value)
    for key, option in options.items():
        if option.default is option.empty and key not in arguments:
            raise InputError(f"{key} is missing")
    return arguments


def _kind(option: inspect.Parameter) -> Any:
    """The option's type without `| None`. With no annotation it is a whole number."""
    if get_origin(option.annotation) in (Union, UnionType):
        return next(kind for kind in get_args(option.annotation) if kind is not NoneType)
    return int if option.annotation is option.empty else option.annotation


def _choices(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"true": True, "false": False}
    return {str(choice): choice for choice in get_args(kind)} if get_origin(kind) is Literal else {}


def _placeholder(kind: Any) -> str:
    return "|".join(_choices(kind)) or {int: "N", float: "NUMBER"}.get(kind, "TEXT")


def _convert(key: str, kind: Any, text: str) -> Any:
    if choices := _choices(kind):
        if text.lower() not in choices:
            raise InputError(f"{key} must be {' or '.join(choices)}, not {text!r}")
        return choices[text.lower()]
    if kind is int and not (re.fullmatch(r"[0-9]{1,20}", text) and int(text) <= MAX_OPTION):
        raise InputError(f"{key} must be a whole number from 0 to {MAX_OPTION:,}, not {text!r}")
    try:
        return kind(text)
    except ValueError:
        raise InputError(f"{key} cannot be {text!r}") from None
