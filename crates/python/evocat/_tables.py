"""Records and pandas frames, to and from the library's tables."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from ._native import Table

if TYPE_CHECKING:
    import polars
    from pandas import DataFrame, Series

Record: TypeAlias = dict[str, Any]
Records: TypeAlias = Iterable[Mapping[str, Any]] | Mapping[str, Any]


def is_frame(rows: object) -> TypeGuard[DataFrame]:
    # Whoever has a frame has imported pandas.
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(rows, pandas.DataFrame)


def is_polars(rows: object) -> TypeGuard[polars.DataFrame]:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(rows, polars.DataFrame)


def require_pandas() -> ModuleType:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("frame=True needs pandas: pip install pandas") from error
    return pandas


def as_dicts(rows: Any) -> list[Record]:
    """The records as a list. A lone mapping is one record."""
    if is_polars(rows):
        # As text, a float32's 0.1 does not widen to 0.10000000149.
        return rows.cast({sys.modules["polars"].Float32: str}).to_dicts()
    if isinstance(rows, Mapping):
        if any(_is_column(value) for value in rows.values()):
            raise TypeError("this is a dict of columns; give a dict for each row, or a DataFrame")
        rows = [rows]
    return [row if isinstance(row, dict) else _as_dict(row) for row in rows]


def _is_column(value: object) -> bool:
    return isinstance(value, list | tuple | dict) or getattr(value, "ndim", 0) > 0


def _as_dict(row: Any) -> Record:
    if not hasattr(row, "keys"):
        raise TypeError(f"each row must be a dict by column name, not {type(row).__name__}")
    return dict(row)


def from_frame(frame: DataFrame) -> Table:
    """A named index, such as that of `set_index("id")`, counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    columns = [(str(name), _values(column)) for name, column in frame.items()]
    return Table.from_columns(columns, len(frame))


def _values(column: Series[Any]) -> Any:
    if column.dtype == "float64":
        return column.to_numpy()
    if column.dtype.kind == "f":
        # `tolist` would widen a float32's 0.1 to 0.10000000149.
        return list(column.to_numpy())
    return column.tolist()


def arrays(table: Table) -> dict[str, Any]:
    import numpy

    return {
        name: numpy.frombuffer(values) if isinstance(values, bytearray) else values
        for name, values in table.columns().items()
    }


def give(table: Table, frame: bool, to_fill: Iterable[str]) -> list[Record] | DataFrame:
    """In a frame, the columns `to_fill` take "failed" as well as numbers."""
    if not frame:
        return table.records()
    whole: DataFrame = require_pandas().DataFrame(arrays(table))
    whole = whole.astype(dict.fromkeys(to_fill, object))
    counts = [name for name in ("batch", "block") if name in whole and whole[name].dtype == float]
    return whole.astype({name: int for name in counts if (whole[name] % 1 == 0).all()})
