"""The two ways a solver job ends without an answer."""


class InputError(ValueError):
    """A file, an option or an argument is at fault. The message names the cause."""


class Undecided(Exception):
    """A limit was reached before the answer was known. It never means "no"."""
