"""Learn the exact formula of a Boolean black box from few queries."""

from importlib import import_module
from importlib.util import find_spec

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so the command line starts quickly.
_public, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """So does a module, as in `oraclelearn.cli.main()`."""
    if name not in __all__ and name.isidentifier() and name[0] != "_" and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    return _public(name)
