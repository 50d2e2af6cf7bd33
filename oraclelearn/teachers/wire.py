"""Bits as they cross a pipe or lie in a journal."""

import re

from oraclesolvers.bits import from_text


def read_bits(text: object, width: int) -> int:
    """Character i is bit i. Raises ValueError on anything but `width` zeros and ones."""
    if not isinstance(text, str) or len(text) != width or not re.fullmatch("[01]*", text):
        raise ValueError(f"{text!r:.200} is not a string of {width} zeros and ones")
    return from_text(text)
