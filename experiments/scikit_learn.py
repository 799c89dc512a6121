"""R² and CPU time of runner's network and forest beside scikit-learn's, on the same splits.

python3 experiments/scikit_learn.py DATA_FOLDER [--runner target/release/runner]

Needs pandas and scikit-learn. Each of five folds is predicted from 1,600 rows of the others, and R²
is taken over all folds together. runner's time is that of the whole `predict` command, which
cross-validates in two folds before it fits; scikit-learn's is that of one fit and prediction.
Exits with 1 if runner's R² falls short by more than 0.05.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from threadpoolctl import threadpool_limits

FOLDS, TRAINING_ROWS, TOLERANCE = 5, 1600, 0.05
# The file, and the column whose rows stay in one fold.
SPLITS = [("oer_3496.csv", None), ("wgs.csv", None), ("wgs.csv", "publication")]

# The rows for training, and those to predict.
Split = tuple[pd.DataFrame, pd.DataFrame]
# Predictions, and the CPU seconds that they took.
Answer = tuple[ArrayLike, float]


def peer(kind: str) -> RegressorMixin:
    if kind == "forest":
        return RandomForestRegressor(random_state=0)
    network = MLPRegressor(early_stopping=True, learning_rate_init=0.01, random_state=0)
    return TransformedTargetRegressor(
        make_pipeline(MinMaxScaler(), network), transformer=StandardScaler()
    )


def by_scikit_learn(kind: str, training: pd.DataFrame, test: pd.DataFrame) -> Answer:
    started = time.process_time()
    model = peer(kind).fit(training.iloc[:, :-1], training.iloc[:, -1])
    return model.predict(test.iloc[:, :-1]), time.process_time() - started


def campaign_file(kind: str, table: pd.DataFrame) -> str:
    *inputs, outcome = table.columns
    ranges = [
        f"{name} = {{ min = {table[name].min()}, max = {table[name].max()} }}" for name in inputs
    ]
    return "\n".join(
        [
            f'preset = "genacat"\n[objectives]\n{outcome} = {{ goal = "maximize" }}\n[variables]',
            *ranges,
            f'[surrogate]\nmodels = ["{kind}"]\nmin_cluster_size = "none"\nfolds = 2',
        ]
    )


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def by_runner(runner: Path, kind: str, training: pd.DataFrame, test: pd.DataFrame) -> Answer:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "c.toml").write_text(campaign_file(kind, pd.concat([training, test])))
        training.to_csv(folder / "training.csv", index=False)
        test.iloc[:, :-1].to_csv(folder / "test.csv", index=False)

        def run(*words: str) -> None:
            command = [str(runner), *words, "--config", "c.toml"]
            done = subprocess.run(command, check=False, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                sys.exit(done.stderr)

        run("tell", "training.csv")
        started = children_seconds()
        run("predict", "test.csv", "--out", "predicted.csv")
        seconds = children_seconds() - started
        return pd.read_csv(folder / "predicted.csv")[f"{test.columns[-1]}_mean"], seconds


def folds(path: Path, group: str | None) -> Iterator[Split]:
    table = pd.read_csv(path).sample(frac=1, random_state=0)
    groups = table[group] if group else table.index
    table = table.select_dtypes("number")
    for training, test in GroupKFold(FOLDS).split(table, groups=groups):
        yield table.iloc[training[:TRAINING_ROWS]], table.iloc[test]


def score(answers: list[Answer], splits: list[Split]) -> tuple[float, float]:
    predictions, seconds = zip(*answers, strict=True)
    measured = np.concatenate([test.iloc[:, -1] for _, test in splits])
    return r2_score(measured, np.concatenate(predictions)), np.mean(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runner", type=Path, default="target/release/runner")
    arguments = parser.parse_args()
    runner, shortfall = arguments.runner.resolve(), 0.0
    print("| data | split by | model | R² | scikit-learn's | CPU seconds | scikit-learn's |")
    print("|---|---|---|---|---|---|---|")
    for file, group in SPLITS:
        splits = list(folds(arguments.data / file, group))
        for kind in ["network", "forest"]:
            ours = score([by_runner(runner, kind, *split) for split in splits], splits)
            theirs = score([by_scikit_learn(kind, *split) for split in splits], splits)
            shortfall = max(shortfall, theirs[0] - ours[0])
            print(
                f"| {file} | {group or 'row'} | {kind} | {ours[0]:.3f} | {theirs[0]:.3f} "
                f"| {ours[1]:.2f} | {theirs[1]:.2f} |",
                flush=True,
            )
    sys.exit(int(shortfall > TOLERANCE))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
