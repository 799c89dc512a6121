"""Settings that are given as Python's objects."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import InputError


def to_json(settings: Mapping[str, Any]) -> str:
    try:
        return json.dumps(settings, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"the settings are not shaped like a campaign file: {error}") from None


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{value!r} is not a number, a string, a list or a dict")


def claim(folder: Path, settings: str) -> None:
    """Keeps nameless campaigns, which all get the same folder, from sharing their results."""
    owner = folder / "settings.json"
    if not folder.exists():
        folder.mkdir()
        owner.write_text(settings)
    elif not owner.exists() or owner.read_text() != settings:
        raise InputError(
            f"{folder} belongs to a campaign with other settings. For a new campaign, give the "
            'settings a "name" of its own; to go on with that one, add "name": "campaign".'
        )
