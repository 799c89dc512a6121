"""Hypervolume after 60 evaluations in batches of 4: runner beside three other optimisers.

python3 experiments/hypervolume.py DATA_FOLDER [--seeds 20] [--optimisers runner random ...]

Needs numpy, pymoo, optuna and torch. Every goal is minimised. The hypervolume is a share of the box
between each problem's ideal and reference point. A peer that repeats a row of the measured table
gets the nearest new row for free.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.indicators.hv import HV
from pymoo.problems import get_problem

BATCH, ROUNDS = 4, 15
Point = list[Any]


@dataclass
class Task:
    levels: list[list[Any] | None]  # of each variable; None is the range from 0 to 1
    losses: Callable[[Point], list[float]]
    ideal: list[float]
    reference: list[float]
    rows: list[Point] | None = None

    def decode(self, unit: Any) -> Point:
        return [
            levels[min(int(u * len(levels)), len(levels) - 1)] if levels else float(u)
            for u, levels in zip(unit, self.levels, strict=True)
        ]

    def encode(self, point: Point) -> Any:
        pairs = zip(point, self.levels, strict=True)
        return np.array(
            [(levels.index(v) + 0.5) / len(levels) if levels else v for v, levels in pairs]
        )


class Trial:
    """One campaign's measurements."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.points: list[Point] = []
        self.losses: list[list[float]] = []

    def measure(self, point: Point) -> list[float]:
        if self.task.rows:
            wanted = self.task.encode(point)
            new = [row for row in self.task.rows if row not in self.points]
            point = min(new, key=lambda row: float(np.linalg.norm(self.task.encode(row) - wanted)))
        self.points.append(point)
        self.losses.append(self.task.losses(point))
        return self.losses[-1]

    def hypervolume(self) -> float:
        ideal, reference = np.array(self.task.ideal), np.array(self.task.reference)
        return float(
            HV(ref_point=np.ones(len(ideal)))((np.array(self.losses) - ideal) / (reference - ideal))
        )


def tasks(data: Path) -> dict[str, Task]:
    def standard(
        name: str, size: int, ideal: list[float], reference: list[float], **more: int
    ) -> Task:
        problem = get_problem(name, n_var=size, **more)
        return Task(
            [None] * size,
            lambda point: problem.evaluate(np.array(point)).tolist(),
            ideal,
            reference,
        )

    with open(data / "multi_lnp.csv", newline="") as file:
        table = {
            (
                r["solid_lipid"],
                *(float(r[c]) for c in ("drug_ug", "solid_lipid_ug", "surfactant")),
            ): [
                -float(r["drug_loading"]),
                -float(r["encapsulation_efficiency"]),
                float(r["particle_diameter_nm"]),
            ]
            for r in csv.DictReader(file)
        }
    losses = np.array(list(table.values()))
    levels: list[list[Any] | None] = [sorted(set(column)) for column in zip(*table, strict=True)]
    rows: list[Point] = [list(row) for row in table]
    return {
        "zdt1": standard("zdt1", 5, [0, 0], [1.1, 4]),
        "zdt3": standard("zdt3", 3, [0, -0.8], [1.1, 4]),
        "dtlz2": standard("dtlz2", 6, [0, 0, 0], [1.5, 1.5, 1.5], n_obj=3),
        "multi_lnp": Task(
            levels, lambda point: table[tuple(point)], losses.min(0), losses.max(0), rows
        ),
    }


def by_chance(trial: Trial, seed: int) -> None:
    for unit in np.random.default_rng(seed).random((BATCH * ROUNDS, len(trial.task.levels))):
        trial.measure(trial.task.decode(unit))


def by_nsga2(trial: Trial, seed: int) -> None:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem

    problem = Problem(n_var=len(trial.task.levels), n_obj=len(trial.task.ideal), xl=0.0, xu=1.0)
    search = NSGA2(pop_size=3 * BATCH, n_offsprings=BATCH).setup(problem, seed=seed)
    while len(trial.points) < BATCH * ROUNDS:
        children = search.ask()
        children.set(
            "F", np.array([trial.measure(trial.task.decode(unit)) for unit in children.get("X")])
        )
        children.set(
            "X", np.array([trial.task.encode(point) for point in trial.points[-len(children) :]])
        )
        search.tell(infills=children)


def by_optuna(trial: Trial, seed: int) -> None:
    import optuna
    from optuna.distributions import CategoricalDistribution, FloatDistribution

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    task = trial.task
    labels = [levels if levels and isinstance(levels[0], str) else None for levels in task.levels]
    kinds = {
        f"x{i}": CategoricalDistribution(label) if label else FloatDistribution(0, 1)
        for i, label in enumerate(labels)
    }
    study = optuna.create_study(
        directions=["minimize"] * len(task.ideal), sampler=optuna.samplers.GPSampler(seed=seed)
    )
    for _ in range(ROUNDS):
        for asked in [study.ask(kinds) for _ in range(BATCH)]:
            pairs = zip(asked.params.values(), labels, strict=True)
            unit = [
                (label.index(value) + 0.5) / len(label) if label else value
                for value, label in pairs
            ]
            losses = trial.measure(task.decode(unit))
            # It learns the row that was really measured, which may not be the one that it asked for.
            made = zip(kinds, trial.points[-1], task.encode(trial.points[-1]), labels, strict=True)
            params = {name: value if label else float(place) for name, value, place, label in made}
            study.tell(asked, state=optuna.trial.TrialState.FAIL)
            study.add_trial(
                optuna.trial.create_trial(params=params, distributions=kinds, values=losses)
            )


def by_runner(trial: Trial, seed: int) -> None:
    def domain(levels: list[Any] | None) -> str:
        if not levels:
            return "min = 0, max = 1"
        return f"{'choices' if isinstance(levels[0], str) else 'values'} = {json.dumps(levels)}"

    task, binary = trial.task, Path(os.environ.get("RUNNER", "target/release/runner")).resolve()
    goals = [f"f{i}" for i in range(len(task.ideal))]
    lines = [
        f"seed = {seed}",
        "[objectives]",
        *(f'{goal} = {{ goal = "minimize" }}' for goal in goals),
        "[variables]",
    ]
    lines += [f"x{i} = {{ {domain(levels)} }}" for i, levels in enumerate(task.levels)]
    lines += ["[budget]", f"batch = {BATCH}", f"evaluations = {BATCH * ROUNDS}"]
    with tempfile.TemporaryDirectory() as folder:
        config, batch, results = (
            Path(folder) / name for name in ("c.toml", "batch.csv", "results.csv")
        )
        if task.rows:
            header = [f"x{i}" for i in range(len(task.levels))] + goals
            table = [header] + [[*map(str, row + task.losses(row))] for row in task.rows]
            (Path(folder) / "table.csv").write_text("\n".join(map(",".join, table)))
            lines += ["[oracle]", 'table = "table.csv"']
        config.write_text("\n".join(lines))
        for _ in range(ROUNDS):
            subprocess.run(
                [binary, "ask", "--config", config, "--out", batch], check=True, capture_output=True
            )
            told = [["id", *goals]]
            for row in csv.DictReader(batch.read_text(encoding="utf-8-sig").splitlines()):
                cells = [(row[f"x{i}"], levels) for i, levels in enumerate(task.levels)]
                point = [
                    cell if levels and cell in levels else float(cell) for cell, levels in cells
                ]
                told.append([row["id"], *map(repr, trial.measure(point))])
            batch.unlink()
            results.write_text("\n".join(map(",".join, told)))
            subprocess.run(
                [binary, "tell", "--config", config, results], check=True, capture_output=True
            )


OPTIMISERS = {"runner": by_runner, "random": by_chance, "nsga2": by_nsga2, "optuna-gp": by_optuna}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--optimisers", nargs="+", choices=OPTIMISERS, default=list(OPTIMISERS))
    parser.add_argument("--problems", nargs="+", default=["zdt1", "zdt3", "dtlz2", "multi_lnp"])
    arguments = parser.parse_args()
    for name in arguments.problems:
        task = tasks(arguments.data)[name]
        for optimiser in arguments.optimisers:
            trials = [Trial(task) for _ in range(arguments.seeds)]
            for seed, trial in enumerate(trials):
                OPTIMISERS[optimiser](trial, seed)
            volumes = np.array([trial.hypervolume() for trial in trials])
            error = volumes.std(ddof=1) / np.sqrt(len(volumes))
            print(f"{name:<10} {optimiser:<10} {volumes.mean():.4f} ± {error:.4f}", flush=True)


if __name__ == "__main__":
    main()
