"""A Python function as the oracle."""

import ast
import inspect
import json
import math
import textwrap
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from types import CodeType
from typing import Any, SupportsFloat, TypeAlias

from ._errors import InputError
from ._tables import Record

Oracle: TypeAlias = Callable[[Record], SupportsFloat | Mapping[str, Any]]


def name_of(oracle: Any) -> str:
    """What the journal calls a function. Lambdas have no name, so their code tells them apart."""
    if isinstance(oracle, partial):
        return name_of(oracle.func)
    name: str = getattr(oracle, "__qualname__", type(oracle).__qualname__)
    if not name.endswith("<lambda>") or not hasattr(oracle, "__code__"):
        return name
    return f"lambda {zlib.crc32(_compiled(oracle.__code__).encode()):08x}"


def source_of(oracle: Any) -> str:
    """A function's code without comments and layout, or that of a callable object's class."""
    if isinstance(oracle, partial):
        return source_of(oracle.func)
    function = inspect.unwrap(oracle if hasattr(oracle, "__code__") else type(oracle).__call__)
    if not hasattr(function, "__code__") or function.__name__ == "<lambda>":
        return ""
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
    except (OSError, SyntaxError):
        return _compiled(function.__code__)


def _compiled(code: CodeType) -> str:
    # These two print differently in every process.
    constants = [value for value in code.co_consts if not isinstance(value, CodeType | frozenset)]
    return repr((code.co_code, code.co_names, code.co_freevars, constants))


def evaluate(oracle: Oracle, objectives: list[str], id: str, recipe: str) -> str | list[float]:
    """A number for each objective, or why the recipe failed."""
    try:
        return _read(oracle(json.loads(recipe)), objectives)
    except Exception as error:
        error.add_note(f"{id} stays pending, and earlier results are recorded. Recipe: {recipe}")
        raise


def _read(answer: Any, objectives: list[str]) -> str | list[float]:
    if not hasattr(answer, "keys"):
        if len(objectives) == 1 and hasattr(answer, "__float__"):
            return [float(answer)]
        if isinstance(answer, float) and math.isnan(answer):
            return [answer] * len(objectives)
        example = dict.fromkeys(objectives, 1.5)
        raise InputError(f"the oracle returned {answer!r:.200}, not a dict such as {example}")
    why = None if "failed" in objectives else answer.get("failed")
    if isinstance(why, str) and (why or any(name not in answer for name in objectives)):
        return why
    if why:
        return "no reason given"
    return [_value(answer, name) for name in objectives]


def _value(answer: Mapping[str, Any], name: str) -> float:
    if name not in answer:
        keys = list(answer.keys())
        raise InputError(f"the oracle's answer lacks the objective `{name}`; it has {keys}")
    try:
        return math.nan if answer[name] is None else float(answer[name])
    except (TypeError, ValueError):
        raise InputError(f"the oracle gave `{name}` as {answer[name]!r:.200}, no number") from None
