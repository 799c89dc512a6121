"""Does the advice hold under noise, drift and awkward outcomes? Each trial plays a laboratory.

python3 experiments/advice.py [TRIAL ...] [--seeds N] [--first-seed N]
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

RUNNER = Path(os.environ.get("RUNNER", "target/release/runner")).resolve()
NAMES = [f"x{i}" for i in range(5)]
MAXIMIZE = 'y = { goal = "maximize" }'
Row = dict[str, Any]


class Lab:
    """A campaign on five numbers, with a hill of height 100 that the seed places."""

    def __init__(self, seed: int, objectives: str = MAXIMIZE, more: str = "") -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.rng = np.random.default_rng(seed)
        self.peak, self.other = self.rng.uniform(0.35, 0.85, (2, 5))
        self.made: list[Row] = []
        variables = "\n".join(f"{name} = {{ min = 0, max = 1, step = 0.001 }}" for name in NAMES)
        text = f"seed = {seed}\n[objectives]\n{objectives}\n[variables]\n{variables}\n{more}"
        Path(self.folder.name, "c.toml").write_text(text)

    def run(self, *words: str) -> str:
        command = [str(RUNNER), *words, "--config", "c.toml"]
        done = subprocess.run(command, cwd=self.folder.name, capture_output=True, check=True)
        return done.stdout.decode()

    def status(self) -> Any:
        return json.loads(self.run("status", "--json"))

    def hill(self, row: Row) -> float:
        return float(100 * np.exp(-(distance(row, self.peak) ** 2) / 0.35))

    def batch(self, measure: Callable[[Row], Row]) -> list[Row]:
        sheet = Path(self.folder.name, "batch.csv")
        sheet.unlink(missing_ok=True)
        self.run("ask")
        if not sheet.exists():
            return []
        rows = [row | measure(row) for row in csv.DictReader(sheet.read_text().splitlines())]
        lines = [rows[0], *(row.values() for row in rows)]
        sheet.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
        self.run("tell", "batch.csv")
        self.made += rows
        return rows

    def play(self, batches: int, measure: Callable[[Row], Row]) -> None:
        all(self.batch(measure) for _ in range(batches))


def distance(row: Row, centre: Any) -> float:
    return float(np.linalg.norm([float(row[name]) for name in NAMES] - centre))


def luck(seed: int) -> Iterator[tuple[str, float]]:
    lab = Lab(seed)
    lab.play(10, lambda r: {"y": lab.rng.normal(lab.hill(r), 50 if float(r["x0"]) < 0.3 else 2)})
    yield "true worth of the best", lab.hill(lab.status()["best"][0])
    yield "true worth of the highest reading", lab.hill(max(lab.made, key=lambda row: row["y"]))


def target(seed: int) -> Iterator[tuple[str, float]]:
    for noise in (5, 20):
        lab = Lab(seed, more="[budget]\ntarget = 90")
        lab.play(15, lambda row, lab=lab, sd=noise: {"y": lab.rng.normal(lab.hill(row), sd)})  # type: ignore[misc]
        status = lab.status()
        yield f"noise {noise}: stopped", status["stopped"] == "target"
        if status["stopped"]:
            yield f"noise {noise}: false stops", lab.hill(status["best"][0]) < 90 - noise / 2
            yield f"noise {noise}: evaluations", len(lab.made)


def drift(seed: int) -> Iterator[tuple[str, float]]:
    shapes: dict[str, Callable[[int], float]] = {
        "none": lambda _: 1,
        "step down": lambda batch: 1 - 0.15 * (batch >= 3),
        "step up": lambda batch: 1 + 0.3 * (batch >= 6),
        "slope": lambda batch: 1 - 0.3 * batch / 7,
    }
    reference = ", ".join(f"{name} = 0.5" for name in NAMES)
    for name, shape in shapes.items():
        lab = Lab(seed, more=f"[references]\nstandard = {{ {reference} }}")
        for factor in map(shape, range(8)):
            lab.batch(lambda row, lab=lab, f=factor: {"y": lab.rng.normal(f * lab.hill(row), 1)})  # type: ignore[misc]
        status, best = lab.status(), max(map(lab.hill, lab.made))
        yield f"{name}: % short of the best made", 100 - 100 * lab.hill(status["best"][0]) / best
        yield f"{name}: corrected", bool(status.get("drift_corrected"))
        yield (
            f"{name}: evaluations to 97",
            next((i for i, row in enumerate(lab.made) if lab.hill(row) > 97), 64),
        )


def decades(seed: int) -> Iterator[tuple[str, float]]:
    span = 3 + seed % 8
    scales: dict[str, Callable[[float], float]] = {"as is": lambda x: 10**x, "as logarithms": float}

    def measure(lab: Lab, scale: Callable[[float], float], row: Row) -> Row:
        centres = {"y": lab.peak, "z": lab.other}
        return {name: scale(span * distance(row, at)) for name, at in centres.items()}

    for told, scale in scales.items():
        cases = {
            "minimize": 'y = { goal = "minimize" }',
            "match": f'y = {{ goal = "match", target = {scale(0.3 * span)} }}',
            "limit": f'z = {{ goal = "minimize" }}\ny = {{ at_most = {scale(0.2 * span)} }}',
            "two goals": 'z = { goal = "minimize" }\ny = { goal = "minimize" }',
        }
        for case, objectives in cases.items():
            lab = Lab(seed, objectives)
            lab.play(6, partial(measure, lab, scale))
            y, z = (np.array([distance(r, at) for r in lab.made]) for at in (lab.peak, lab.other))
            apart = np.linalg.norm(lab.peak - lab.other)
            misses = {
                "minimize": y.min(),
                "match": abs(y - 0.3).min(),
                "limit": z[y <= 0.2].min(initial=1) - max(apart - 0.2, 0),
                "two goals": np.mean(
                    [np.maximum(y - t, z - apart + t).min() for t in np.linspace(0, apart, 9)]
                ),
            }
            yield f"{case}, told {told}: miss", misses[case]


def codes(seed: int) -> Iterator[tuple[str, float]]:
    for name, more in (("default", ""), ("plain GA", '[control]\nkind = "none"')):
        lab = Lab(seed, more=more)
        lab.play(8, lambda r, lab=lab: {"y": -9999 if lab.rng.random() < 0.1 else lab.hill(r)})  # type: ignore[misc]
        yield f"{name}: best", max(row["y"] for row in lab.made)


def outlook(seed: int) -> Iterator[tuple[str, float]]:
    lab, noise = Lab(seed), (1, 3, 10)[seed % 3]
    for number in range(10):
        status: Row = lab.status() if number else {"outlook": None}
        rows = lab.batch(lambda row: {"y": lab.rng.normal(lab.hill(row), noise)})
        if status["outlook"]:
            low = min(int(5 * status["outlook"]["chance"]), 4) * 20
            came_true = max(map(lab.hill, rows)) > lab.hill(status["best"][0]) + noise
            yield f"said {low:2} to {low + 20} %: came true", came_true


def sweep(seed: int) -> Iterator[tuple[str, float]]:
    """Light-off curves, read with noise at six temperatures."""
    temperatures = [200, 250, 300, 350, 400, 500]
    swept = f"T = {{ values = {temperatures}, swept = true }}"

    def measure(lab: Lab, row: Row) -> Row:
        points = {"y": float(row["T"])} if "T" in row else {f"y{t}": t for t in temperatures}
        half = 200 + 250 * distance(row, lab.peak)
        curve = {name: 100 / (1 + np.exp((half - t) / 30)) for name, t in points.items()}
        return {name: lab.rng.normal(value, 5) for name, value in curve.items()}

    def apart(goals: list[int]) -> str:
        lines = (MAXIMIZE[1:] if t in goals else " = {}" for t in temperatures)
        return "\n".join(f"y{t}{line}" for t, line in zip(temperatures, lines, strict=True))

    labs = {
        "whole curve, swept": Lab(seed, 'y = { goal = "maximize", over = "mean" }', swept),
        "whole curve, apart": Lab(seed, apart(temperatures)),
        "at 250, swept": Lab(seed, 'y = { goal = "maximize", over = 250 }', swept),
        "at 250, apart": Lab(seed, apart([250])),
    }
    for name, lab in labs.items():
        for _ in range(12):
            if any(distance(row, lab.peak) <= 0.15 for row in lab.batch(partial(measure, lab))):
                break
        yield f"{name}: catalysts", len({row["id"] for row in lab.made})


TRIALS = {trial.__name__: trial for trial in (luck, target, drift, decades, codes, outlook, sweep)}


def play(name: str, seed: int) -> list[tuple[str, float]]:
    return list(TRIALS[name](seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(TRIALS))
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = "1"
    for name in arguments.trials:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
        figures: dict[str, list[float]] = {}
        with ProcessPoolExecutor() as pool:
            for pairs in pool.map(play, [name] * len(seeds), seeds):
                for key, value in pairs:
                    figures.setdefault(key, []).append(value)
        for key, values in sorted(figures.items()):
            print(
                f"{name:8} {key:45} {np.mean(values):8.3f} ± {np.std(values) / len(values) ** 0.5:.3f}  n = {len(values)}"
            )
