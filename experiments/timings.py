"""CPU seconds of runner's commands on one thread, at a usual size and at ten times that.

python3 experiments/timings.py     (after cargo build --release; RUNNER names another binary)
"""

import math
import os
import random
import resource
import subprocess
import tempfile
from pathlib import Path

RUNNER = Path(os.environ.get("RUNNER", "target/release/runner")).resolve()
INPUTS = [f"x{i}" for i in range(8)]
ASKS = {
    "default": "",
    "three goals": "",
    "two blocks": "block = 24",
    "refitted folds": "[surrogate]\nrefit_folds = true",
    "network": '[surrogate]\nmodels = ["network"]',
    "forest": '[surrogate]\nmodels = ["forest"]',
    "computed limit": '[computed]\nprice = "x0 * x1 + x2"\n[constraints]\ncap = "price <= 1"',
    "plate": "plate = [6, 8]",
    "sweep": "[variables.x7]\nvalues = [0, 0.5, 1]\nswept = true",
    "observed": "[variables.x7]\nmin = 0\nmax = 1\nobserved = true",
    "candidates": "",
    "related work": '[related.other]\nsheet = "other.csv"',
}


def sheet(path: Path, rows: int, goals: list[str], levels: int = 10_000) -> None:
    rng = random.Random(rows)
    with path.open("w") as file:
        print(*INPUTS, *goals, sep=",", file=file)
        for _ in range(rows):
            x = [round(rng.random(), 4) for _ in INPUTS]
            x[-1] = round(x[-1] * levels) / levels
            waves = ((math.sin(3 * v + g) for v in x) for g in range(len(goals)))
            y = [round(sum(wave) + x[0] * x[1] + rng.gauss(0, 0.05), 4) for wave in waves]
            print(*x, *y, sep=",", file=file)


def seconds(folder: Path, *words: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(RUNNER), *words, "--config", "c.toml"]
    one_thread = os.environ | {"RAYON_NUM_THREADS": "1"}
    subprocess.run(command, cwd=folder, env=one_thread, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def campaign(root: str, case: str, results: int) -> tuple[Path, float]:
    """A new campaign's folder, and the time that telling its results took."""
    folder = Path(tempfile.mkdtemp(dir=root))
    goals = ["y1", "y2", "y3"] if case == "three goals" else ["y1"]
    lines = ['candidates = "other.csv"'] if case == "candidates" else []
    lines += ["[objectives]", *(f'{g} = {{ goal = "maximize" }}' for g in goals), "[variables]"]
    for name in (name for name in INPUTS if f"variables.{name}" not in ASKS[case]):
        shared = ", shared = true" if case == "two blocks" and name == "x0" else ""
        lines.append(f"{name} = {{ min = 0, max = 1{shared} }}")
    (folder / "c.toml").write_text("\n".join([*lines, "[budget]", "batch = 48", ASKS[case]]))
    sheet(folder / "results.csv", results, goals, 2 if case == "sweep" else 10_000)
    sheet(folder / "other.csv", results + 1, goals)
    return folder, seconds(folder, "tell", "results.csv")


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        for case in ASKS:
            for results in (200, 2000):
                took = seconds(campaign(root, case, results)[0], "ask", "--out", "batch.csv")
                print(f"ask, {case}, {results} results: {took:.2f}", flush=True)
        for rows in (10_000, 100_000):
            folder, took = campaign(root, "default", rows)
            print(f"tell {rows}: {took:.2f}; status: {seconds(folder, 'status'):.2f}", flush=True)
        folder, _ = campaign(root, "default", 200)
        for rows in (100_000, 1_000_000):
            sheet(folder / "new.csv", rows, [])
            took = seconds(folder, "predict", "new.csv", "--out", f"{rows}.csv")
            print(f"predict {rows} from 200 results: {took:.2f}", flush=True)


if __name__ == "__main__":
    main()
