"""Learn the exact formula of a Boolean black box from as few queries as information allows."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so the command line starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
