"""Runs the library's main function on the other arguments."""

import sys

from driver import call_of


def render() -> None:
    call_of(" ".join(sys.argv[2:]))()  # once


render()
