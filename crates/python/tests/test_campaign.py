import csv
import json
import multiprocessing
import pickle
import subprocess
import sys
import tomllib
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import evocat

RECIPE = {"support": "007", "temperature": 500, "calcination": 600, "Pt": 0.3, "Ni": 0.7}


def settings():
    return tomllib.loads(Path("lab.toml").read_text())


def test_a_batch_is_what_the_command_line_proposes(campaign, runner, unnamed):
    runner("ask", "--dir", "other", "--out", "batch.csv")
    rows = list(csv.DictReader(Path("batch.csv").read_text().splitlines()))
    batch = campaign.ask()
    assert len(batch) == 6
    for recipe, row in zip(unnamed(batch), unnamed(rows), strict=True):
        shown = [(key, "" if value is None else str(value)) for key, value in recipe.items()]
        assert shown == [(key, text.lstrip("'")) for key, text in row.items()]


def test_the_journal_is_shared_with_the_command_line(campaign, runner):
    first, second, *_ = campaign.ask()
    Path("results.csv").write_text(f"id,yield\n{first['id']},12.5\n")
    runner("tell", "results.csv")
    assert campaign.tell({"id": second["id"], "yield": "failed"})["failed"] == 1
    status = campaign.status()
    assert status == json.loads(runner("status", "--json"))
    assert status.keys() == evocat.Status.__required_keys__
    assert (status["done"], status["failed"], status["pending"]) == (1, 1, 4)
    assert status["best"][0]["yield"] == 12.5


def test_predictions_are_the_command_lines(measured, runner):
    batch = measured.ask(out="batch.csv")
    rows = list(csv.DictReader(runner("predict", "batch.csv").splitlines()))
    for predicted in measured.predict(batch), measured.predict(Path("batch.csv")):
        for record, recipe, row in zip(predicted, batch, rows, strict=True):
            assert record == recipe | {key: float(row[key]) for key in ("yield_mean", "yield_sd")}


@pytest.mark.parametrize("number", [np.float32, np.float64, Decimal, str])
def test_any_type_of_number_is_read_as_it_prints(campaign, number):
    amounts = {"Pt": number("0.3"), "Ni": number("0.7"), "temperature": np.int64(500)}
    told = campaign.tell([RECIPE | amounts | {"yield": number("1.234")}])
    assert told.keys() == evocat.Told.__required_keys__
    assert campaign.export()[0].items() >= (RECIPE | {"yield": 1.234}).items()


def test_records_may_differ_in_their_keys(campaign):
    ids = [recipe["id"] for recipe in campaign.ask(3)]
    rows = [{"id": ids[0]}, {"yield": 2, "id": ids[1]}, {"id": ids[2], "yield": float("nan")}]
    told = campaign.tell(iter(rows))
    assert (told["answered"], told["blank"]) == (1, 2)
    assert [recipe["id"] for recipe in campaign.export(pending=True)] == [ids[0], ids[2]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"yield": float("inf")}, "row 2.*not a number"),
        ({"support": "SiO3"}, "did you mean `SiO2`"),
        ({"temperature": 5000}, "add outside=True"),
        ({f"note {n}": n for n in range(3000)}, "2,000 columns"),
    ],
)
def test_one_bad_row_records_nothing(campaign, change, message):
    good = RECIPE | {"yield": 1}
    with pytest.raises(evocat.InputError, match=message):
        campaign.tell([good, good | change])
    assert campaign.export() == []


@pytest.mark.parametrize("rows", [{"id": ["lab-0001"], "yield": [1]}, [[1, 2]], 5])
def test_what_is_no_table_is_a_type_error(campaign, rows):
    with pytest.raises(TypeError):
        campaign.tell(rows)


def test_the_options_of_tell(campaign):
    recipe = campaign.ask(1)[0] | {"yield": 5}
    assert campaign.tell(recipe, dry_run=True)["changes"][0]["id"] == recipe["id"]
    assert campaign.status()["done"] == 0
    campaign.tell(recipe | {"temperature": 333}, as_made=True)
    with pytest.raises(ValueError, match="correct=True"):
        campaign.tell({"id": recipe["id"], "yield": 6})
    assert campaign.tell({"id": recipe["id"], "yield": 6}, correct=True)["corrected"] == 1
    assert campaign.export()[0].items() >= {"temperature": 333, "yield": 6}.items()


def test_taking_things_back(measured):
    first, second, *_ = (row["id"] for row in measured.export())
    assert measured.exclude(first) == [first]
    assert measured.status()["excluded"] == 1
    assert measured.exclude([1], restore=True) == [first]
    assert measured.undo() == 6
    assert measured.cancel(np.int64(2)) == [second]
    assert len(measured.cancel(all=True)) == 5
    with pytest.raises(evocat.InputError, match="not a recipe"):
        measured.cancel("lab-0099")


def test_a_sheet_is_not_overwritten(campaign):
    campaign.ask(out="batch.xlsx")
    with pytest.raises(evocat.InputError, match="force=True"):
        campaign.ask(out="batch.xlsx")
    assert campaign.status()["pending"] == 6


def test_the_report_replaces_only_a_report(measured):
    assert measured.report() == measured.report() == measured.dir / "report.html"
    assert measured.status()["best"][0]["id"] in measured.report("page.html").read_text()
    Path("mine.html").write_text("mine")
    with pytest.raises(evocat.InputError, match="force=True"):
        measured.report("mine.html")


def test_a_short_batch_is_logged(campaign, caplog):
    assert len(campaign.ask(20)) == 18
    assert "Only 18 recipes" in caplog.text
    caplog.clear()
    assert campaign.ask() == []
    assert "budget of 18 evaluations is spent" in caplog.text


def test_a_dict_is_as_good_as_the_file(campaign, unnamed):
    given = settings() | {"name": "lab", "seed": None}
    given["budget"]["batch"] = np.int64(6)
    assert unnamed(evocat.Campaign(given, dir="other").ask()) == unnamed(campaign.ask())


def test_nameless_dicts_do_not_share_a_journal():
    evocat.Campaign(settings()).ask()
    assert evocat.Campaign(settings()).status()["pending"] == 6
    with pytest.raises(evocat.InputError, match='"name"'):
        evocat.Campaign(settings() | {"seed": 2})


@pytest.mark.parametrize(
    ("change", "message"),
    [({"budjet": {}}, "budget"), ({"seed": float("nan")}, "shaped"), ({"seed": {1}}, "shaped")],
)
def test_bad_settings_are_refused_at_once(change, message):
    with pytest.raises(evocat.InputError, match=message):
        evocat.Campaign(settings() | change)


def test_a_campaign_follows_its_file_and_not_the_current_folder(campaign, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    file = folder / "lab.toml"
    file.write_text(file.read_text().replace("= 6", "= 4"))
    assert len(pickle.loads(pickle.dumps(campaign)).ask()) == 4
    assert (folder / "lab.run/journal.jsonl").exists()


def test_a_forked_child_can_fit(measured):
    expected = measured.predict(RECIPE)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(measured.predict, [RECIPE]).get(timeout=60) == expected


def test_nothing_else_needs_to_be_installed():
    script = """if True:
        import sys
        sys.modules.update(numpy=None, pandas=None, sklearn=None)
        from evocat import *
        campaign = Campaign("lab.toml")
        campaign.tell([recipe | {"yield": recipe["Pt"]} for recipe in campaign.ask()])
        campaign.predict(campaign.export())
        campaign.ask(frame=True)
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert "pip install pandas" in done.stderr
    assert evocat.Campaign("lab.toml").status()["pending"] == 0


def test_the_command_gives_its_exit_code(runner):
    runner("undo", code=2)
