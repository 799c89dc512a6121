"""A campaign, with the commands of `runner` as its methods."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, cast, overload

from . import _native, _oracle, _settings, _tables
from ._errors import InputError
from ._tables import Record, Records

if TYPE_CHECKING:
    import polars
    from pandas import DataFrame

File: TypeAlias = str | os.PathLike[str]
Ids: TypeAlias = str | int | Iterable[str | int]


class Status(TypedDict):
    """The object of `runner status --json`."""

    name: str
    done: int
    pending: int
    failed: int
    error: int
    cancelled: int
    excluded: int
    batches: int
    budget: int | None
    spent: float
    budget_left: int | None
    stopped: Literal["budget", "target", "patience"] | None
    best: list[dict[str, Any]]
    highest: dict[str, Any] | None
    promising: Record | None
    outlook: dict[str, float | None] | None
    drift_corrected: list[str]
    guidance: list[dict[str, Any]]


class Told(TypedDict):
    """What `tell` did. Each row is in one of the first six counts."""

    answered: int
    imported: int
    amended: int
    corrected: int
    known: int
    blank: int
    failed: int
    changes: list[Record]


class Campaign:
    """A campaign file, or a dict of the same shape, together with its journal.

    The object holds neither results nor a lock. Every call reads the file and the journal anew,
    so the command line can work on the same campaign in between. The state lives in `dir`; by
    default beside the file, or for a dict in `<name>.run` in the current folder.
    """

    def __init__(self, config: File | Mapping[str, Any], *, dir: File | None = None) -> None:
        self._config = (
            (_settings.to_json(config), Path.cwd())
            if isinstance(config, Mapping)
            else Path(config).absolute()
        )
        self._dir = _native.Campaign(self._config, None if dir is None else Path(dir)).describe()[0]
        if isinstance(config, Mapping) and dir is None and config.get("name") is None:
            _settings.claim(self._dir, _settings.to_json(config))

    def __repr__(self) -> str:
        return f"<evocat.Campaign in {self._dir}>"

    @property
    def dir(self) -> Path:
        """The folder of the journal."""
        return self._dir

    def _objectives(self) -> list[str]:
        return _native.Campaign(self._config, self._dir).describe()[1]

    def _do(
        self,
        command: str,
        rows: _native.Table | None = None,
        function: tuple[str, str, Callable[[str, str], list[float] | str]] | None = None,
        progress: Callable[[str], object] | None = None,
        **options: object,
    ) -> tuple[Any, _native.Table]:
        request = json.dumps({command: options or None}, default=_plain)
        library = _native.Campaign(self._config, self._dir)
        data, table = library.answer(request, rows, function, progress)
        return json.loads(data), table

    @overload
    def ask(
        self,
        count: int | None = None,
        *,
        repeat: Ids = (),
        at: Mapping[str, str | float] | None = None,
        add: Records | DataFrame | File | None = None,
        why: File | None = None,
        out: File | None = None,
        force: bool = False,
        fresh: bool = False,
        keep_results: bool = False,
        frame: Literal[False] = False,
    ) -> list[Record]: ...
    @overload
    def ask(
        self,
        count: int | None = None,
        *,
        repeat: Ids = (),
        at: Mapping[str, str | float] | None = None,
        add: Records | DataFrame | File | None = None,
        why: File | None = None,
        out: File | None = None,
        force: bool = False,
        fresh: bool = False,
        keep_results: bool = False,
        frame: Literal[True],
    ) -> DataFrame: ...
    def ask(
        self,
        count: int | None = None,
        *,
        repeat: Ids = (),
        at: Mapping[str, str | float] | None = None,
        add: Records | DataFrame | File | None = None,
        why: File | None = None,
        out: File | None = None,
        force: bool = False,
        fresh: bool = False,
        keep_results: bool = False,
        frame: bool = False,
    ) -> list[Record] | DataFrame:
        """Proposes `count` recipes, by default a batch, and records them as pending.

        Each has an `id`, its inputs, and an empty value for each objective. There are fewer, or
        none, once the budget or the space is used up. `repeat` names recipes to make again, and
        `out` a sheet to write them to as well. `at` fixes variables for this batch, `add` has
        recipes of your own, and `why` names a sheet for the predictions and reasons.
        """
        if count is not None and count < 0:
            raise InputError(f"cannot ask for {count} recipes")
        if frame:
            _tables.require_pandas()
        is_file = isinstance(add, str | os.PathLike)
        _, batch = self._do(
            "ask",
            None if add is None or is_file else _table(add),
            add=add if is_file else None,
            at=[f"{name}={value}" for name, value in (at or {}).items()],
            why=why,
            count=count,
            repeat=_ids(repeat),
            out=out,
            force=force,
            fresh=fresh,
            keep_results=keep_results,
        )
        return _tables.give(batch, frame, self._objectives() if frame else ())

    def tell(
        self,
        results: Records | DataFrame | polars.DataFrame | File,
        *,
        sheet: str | None = None,
        as_made: bool = False,
        correct: bool = False,
        replicates: bool = False,
        outside: bool = False,
        dry_run: bool = False,
        fresh: bool = False,
        keep_results: bool = False,
    ) -> Told:
        """Records results, all or nothing, by the rules and options of `runner tell`.

        A row has an `id`, or else every input. None or NaN is a result that is still to come,
        and "failed" marks a recipe that could not be made or measured.
        """
        is_file = isinstance(results, str | os.PathLike)
        counts, changes = self._do(
            "tell",
            None if is_file else _table(results),
            results=results if is_file else "",
            sheet=sheet,
            as_made=as_made,
            correct=correct,
            replicates=replicates,
            outside=outside,
            dry_run=dry_run,
            fresh=fresh,
            keep_results=keep_results,
        )
        return cast(Told, {**counts, "changes": changes.records()})

    @overload
    def predict(self, recipes: DataFrame) -> DataFrame: ...
    @overload
    def predict(self, recipes: polars.DataFrame) -> polars.DataFrame: ...
    @overload
    def predict(self, recipes: Records | File, *, sheet: str | None = None) -> list[Record]: ...
    def predict(
        self, recipes: Records | DataFrame | polars.DataFrame | File, *, sheet: str | None = None
    ) -> list[Record] | DataFrame | polars.DataFrame:
        """Fits the model, and gives the rows with `<objective>_mean` and `<objective>_sd` added.

        The sd is that of one new measurement. A frame gives a new frame with the same index.
        """
        if isinstance(recipes, str | os.PathLike):
            return self._do("predict", recipes=recipes, sheet=sheet)[1].records()
        if _tables.is_frame(recipes):
            forecasts = self._do("predict", _table(recipes), sheet=None)[1]
            return recipes.assign(**_tables.arrays(forecasts))
        records = _tables.as_dicts(recipes)
        added = self._do("predict", _table(records), sheet=None)[1].records()
        if _tables.is_polars(recipes):
            return recipes.with_columns(sys.modules["polars"].DataFrame(added))
        return [record | forecast for record, forecast in zip(records, added, strict=True)]

    def status(self) -> Status:
        """Counts, the budget, the best recipes so far, and what another batch may bring."""
        return cast(Status, self._do("status", json=False)[0])

    @overload
    def export(
        self,
        out: File | None = None,
        *,
        pending: bool = False,
        force: bool = False,
        frame: Literal[False] = False,
    ) -> list[Record]: ...
    @overload
    def export(
        self,
        out: File | None = None,
        *,
        pending: bool = False,
        force: bool = False,
        frame: Literal[True],
    ) -> DataFrame: ...
    def export(
        self,
        out: File | None = None,
        *,
        pending: bool = False,
        force: bool = False,
        frame: bool = False,
    ) -> list[Record] | DataFrame:
        """Every recipe with its status and results, or with `pending` the open batch again.

        `out` names a sheet to write them to as well.
        """
        _, table = self._do("export", out=out, pending=pending, force=force)
        return _tables.give(table, frame, self._objectives() if pending else ())

    def report(self, out: File | None = None, *, force: bool = False) -> Path:
        """Writes the HTML report, by default to `report.html` in `dir`, and gives its path."""
        return Path(self._do("report", out=out, force=force)[0])

    def run(
        self,
        oracle: _oracle.Oracle | None = None,
        *,
        name: str | None = None,
        progress: Callable[[Status], object] | None = None,
        fresh: bool = False,
        keep_results: bool = False,
    ) -> Status:
        """Asks, evaluates and records until the campaign is over, and gives its status.

        A finished run writes its report to `report.html` in `dir`.

        `oracle` gets a recipe as a dict. It returns a dict by objective, a number if there is
        only one, or `{"failed": why}`. Without it, the file's `[oracle]` is used. The journal
        knows it by `name`, by default the function's. `progress` gets the status after each batch.

        An exception in either function ends the run and is raised here. Every finished evaluation
        is recorded by then, and another call goes on from there.
        """
        for given in (oracle, progress):
            if given is not None and not callable(given):
                raise TypeError(f"`oracle` and `progress` must be functions, not {given!r}")
        function = None
        if oracle is not None:
            evaluate = partial(_oracle.evaluate, oracle, self._objectives())
            source = "" if name else _oracle.source_of(oracle)
            function = (name or _oracle.name_of(oracle), source, evaluate)
        observer = None if progress is None else lambda text: progress(json.loads(text))
        status, _ = self._do(
            "run", None, function, observer, fresh=fresh, keep_results=keep_results
        )
        return cast(Status, status)

    def cancel(self, ids: Ids = (), *, all: bool = False) -> list[str]:
        """Withdraws these pending recipes, or `all` of them, and gives the ids that changed."""
        return list(self._do("cancel", ids=_ids(ids), all=all)[0])

    def exclude(self, ids: Ids, *, restore: bool = False) -> list[str]:
        """Keeps results from the model, or lets them count again; gives the ids that changed."""
        return list(self._do("exclude", ids=_ids(ids), restore=restore)[0])

    def undo(self) -> int:
        """Takes back the last `tell`, and gives its number of rows."""
        return int(self._do("undo")[0])


def _plain(value: Any) -> object:
    """A path, or one of NumPy's scalars, as JSON can hold it."""
    return value.item() if hasattr(value, "item") else os.fspath(value)


def _table(rows: Any) -> _native.Table:
    if _tables.is_frame(rows):
        return _tables.from_frame(rows)
    return _native.Table.from_records(_tables.as_dicts(rows))


def _ids(ids: Ids) -> list[str]:
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        return [str(ids)]
    return [str(id) for id in ids]
