"""CPU time of `ask` and `predict` through Python, as a ratio to the native `runner` binary's.

    python crates/python/benches/overhead.py target/release/runner

Needs pandas, and a release build of the package from the same commit. The binary reads and
writes CSV; Python takes and gives records or frames, and its time includes their conversion.
"""

import argparse
import math
import resource
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import evocat

CATALYST = Path(__file__).parents[3] / "configs/catalyst.toml"


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def compare(ways: dict[str, Callable[[], object]], state: Path, rounds: int) -> str:
    """The ways take turns on the same journal, and the least time of each counts."""
    journal = state / "journal.jsonl"
    before = journal.read_bytes()
    least = dict.fromkeys(ways, math.inf)
    for _ in range(rounds):
        for name, way in ways.items():
            start = cpu_seconds()
            way()
            least[name] = min(least[name], cpu_seconds() - start)
            journal.write_bytes(before)
    ratios = (f"{name} {time:.2f} s ({time / least['binary']:.2f})" for name, time in least.items())
    return ", ".join(ratios)


def measure(binary: Path, folder: Path, results: int, rows: int, rounds: int) -> None:
    # The catalyst space as a laboratory, with the default model and no budget.
    config = folder / "catalyst.toml"
    config.write_text(CATALYST.read_text().partition("[budget]")[0])
    campaign = evocat.Campaign(config)
    frame = campaign.ask(results, frame=True)
    frame["yield"] = 50 * frame["Pt"] + 90 * frame["Ni"] * frame["Cu"] + frame["temperature"] / 20
    frame["yield"] += frame.index * 7919 % 101 / 100
    campaign.tell(frame)

    recipes = frame.drop(columns=["id", "yield"]).sample(rows, replace=True, random_state=0)
    recipes.to_csv(folder / "recipes.csv", index=False)
    records = recipes.to_dict("records")

    def runner(*arguments: str) -> None:
        command = [str(binary), *arguments, "--config", config.name, "--out", "out.csv", "--force"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    asks: dict[str, Callable[[], object]] = {
        "binary": partial(runner, "ask", "--count", "48"),
        "records": lambda: campaign.ask(48),
        "frame": lambda: campaign.ask(48, frame=True),
    }
    print(f"ask 48 after {results} results:", compare(asks, campaign.dir, rounds), flush=True)
    predictions: dict[str, Callable[[], object]] = {
        "binary": partial(runner, "predict", "recipes.csv"),
        "records": partial(campaign.predict, records),
        "frame": partial(campaign.predict, recipes),
    }
    print(f"predict {rows} rows:", compare(predictions, campaign.dir, rounds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--results", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(given.binary.absolute(), Path(scratch), given.results, given.rows, given.rounds)
