"""Calls the main function of the library that the first argument names."""

import ctypes
import functools
import sys
from typing import Callable

_main = ctypes.CDLL(sys.argv[1]).main


def call_of(script: str) -> Callable[[], int]:
    """Calling the result adds no Python frame."""
    words = [b"program", *script.encode().split()]
    return functools.partial(_main, len(words), (ctypes.c_char_p * len(words))(*words))
