import signal
import subprocess
import sys

import pytest

import evocat

CAMPAIGN = """
[objectives]
yield = { goal = "maximize" }

[variables]
support     = { choices = ["SiO2", "007", "=C"] }
temperature = { min = 300, max = 800, step = 10 }
calcination = { min = 400, max = 900, step = 25, when = "support != '=C'" }

[mixtures.metals]
components = ["Pt", "Ni"]
total = 1.0
step  = 0.1

[budget]
batch       = 6
evaluations = 18
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test works in a folder of its own, which has `lab.toml`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab.toml").write_text(CAMPAIGN)
    return tmp_path


@pytest.fixture
def campaign():
    return evocat.Campaign("lab.toml")


@pytest.fixture
def measure():
    def measure(recipe):
        return 80 - (recipe["temperature"] - 550) ** 2 / 1000 + 10 * recipe["Pt"]

    return measure


@pytest.fixture
def measured(campaign, measure):
    """A campaign with one batch of results."""
    campaign.tell([recipe | {"yield": measure(recipe)} for recipe in campaign.ask()])
    return campaign


@pytest.fixture
def unnamed():
    """Rows without their ids, whose letters differ from campaign to campaign."""
    return lambda rows: [{key: row[key] for key in row if key != "id"} for row in rows]


@pytest.fixture
def runner():
    def runner(*arguments, code=0):
        command = [sys.executable, "-m", "evocat", *arguments, "--config", "lab.toml"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stderr
        return done.stdout

    return runner


@pytest.fixture(autouse=True, scope="session")
def ctrl_c():
    """A job in the background of a script starts with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
