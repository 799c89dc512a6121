"""Lets a command oracle outlive a Python that is killed, as it outlives `runner`."""

import os
import sys

from . import _native

# The compiled module alone, and the very one that is in use here, starts in milliseconds.
_START = "import sys; sys.path.append(sys.argv[1]); import _native; _native.main(sys.argv[1:])"


def register() -> None:
    # In a frozen program `sys.executable` is that program, and no Python.
    if sys.executable and not getattr(sys, "frozen", False):
        folder = os.path.dirname(_native.__file__)
        _native.supervise_with([sys.executable, "-I", "-S", "-c", _START, folder])
