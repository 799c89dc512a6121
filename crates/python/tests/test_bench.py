from pathlib import Path

import pytest

import evocat

SWEEP = """
[objectives]
conversion = { goal = "maximize", over = "mean" }
price      = { at_most = 20 }

[variables]
T        = { values = [200, 300], swept = true }
humidity = { min = 20, max = 90, step = 1, observed = true }

[mixtures.metals]
components = ["Pt", "Au", "Cu"]
step       = 0.05

[computed]
price = "30*Pt + 60*Au"

[related.old]
sheet = "old.csv"

[budget]
batch       = 4
plate       = [2, 2]
evaluations = 12
"""


@pytest.fixture
def swept():
    rows = "".join(f"{i / 10},{1 - i / 10:.1f},200,{5 * i}\n" for i in range(8))
    Path("old.csv").write_text("Pt,Cu,T,conversion\n" + rows)
    Path("swept.toml").write_text(SWEEP)
    return evocat.Campaign("swept.toml")


def read(recipe):
    return {"conversion": recipe["T"] * (0.05 + recipe["Pt"] / 4), "humidity": 40}


def test_a_sweep_under_a_price_cap_takes_an_own_recipe(swept):
    first = swept.ask()
    assert [row["T"] for row in first] == [200, 300] * 4
    swept.tell([row | read(row) for row in first])
    second = swept.ask(
        add=[{"Pt": 0.35, "Au": 0.15, "Cu": 0.5}], at={"humidity": 30}, why="why.csv"
    )
    assert [row["price"] for row in second if (row["Pt"], row["Au"]) == (0.35, 0.15)] == [19.5] * 2
    assert "your own recipe" in Path("why.csv").read_text()
    for row in first + second:
        assert row["price"] == pytest.approx(30 * row["Pt"] + 60 * row["Au"]) and row["price"] <= 20
    assert len({row["well"] for row in second}) == 4


def test_a_function_answers_each_point_of_a_sweep(swept):
    seen = []
    status = swept.run(lambda recipe: seen.append(recipe["T"]) or read(recipe))
    assert (status["done"], seen.count(200), seen.count(300)) == (12, 12, 12)
    assert status["best"][0]["Pt"] >= 0.6
