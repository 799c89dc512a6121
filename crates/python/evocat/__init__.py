"""Finds good catalysts and formulations in few real experiments."""

from typing import TYPE_CHECKING

from . import _native, _supervisor
from ._campaign import Campaign, Status, Told
from ._errors import Error, InputError

# `Regressor` is left out, so that `from evocat import *` works without scikit-learn.
__all__ = ["Campaign", "Error", "InputError", "Status", "Told"]
__version__ = _native.VERSION

_supervisor.register()

if TYPE_CHECKING:
    from ._regressor import Regressor as Regressor
else:

    def __getattr__(name: str) -> object:
        # scikit-learn is optional, and takes a second to import.
        if name == "Regressor":
            from ._regressor import Regressor

            return Regressor
        raise AttributeError(f"module 'evocat' has no attribute {name!r}")
