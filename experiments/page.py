"""Milliseconds from a click or a slider's move until the page has changed, in Chromium.

python3 experiments/page.py     (after cargo build --release; RUNNER names another binary)
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

RUNNER = Path(os.environ.get("RUNNER", "target/release/runner")).resolve()
SCREENS = ("overview", "batch", "results", "setup", "explore")
SCREEN = """(screen) => new Promise((done) => {
    const [start, main] = [performance.now(), document.querySelector("main")];
    const painted = () => setTimeout(() => done(performance.now() - start));
    const watcher = new MutationObserver(() => main.ariaBusy || requestAnimationFrame(painted));
    watcher.observe(main, { attributes: true });
    location.hash = `lab/${screen}`;
})"""
SLIDER = """(value) => new Promise((done) => {
    const [start, slider] = [performance.now(), document.querySelector("input[type=range]")];
    const watcher = new MutationObserver(() => done(performance.now() - start));
    watcher.observe(document.querySelector(".split [aria-live]"), { childList: true });
    slider.value = value;
    slider.dispatchEvent(new Event("input"));
})"""


def write_campaign(folder: Path, results: int, variables: int) -> None:
    rng, names = np.random.default_rng(0), [f"x{i}" for i in range(variables)]
    lines = [f"{name} = {{ min = 0, max = 1, step = 0.001 }}" for name in names]
    head = '[objectives]\ny = { goal = "maximize" }\n[variables]\n'
    (folder / "lab.toml").write_text(head + "\n".join(lines))
    x = rng.random((results, variables)).round(3)
    y = np.sin(3 * x[:, :8]).sum(axis=1) + rng.normal(0, 0.05, results)
    header = ",".join([*names, "y"])
    np.savetxt(folder / "old.csv", np.c_[x, y], "%.3f", ",", header=header, comments="")
    for words in (["tell", "old.csv"], ["ask", "--count", "48"]):
        command = [str(RUNNER), *words, "--config", "lab.toml"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def measure(results: int, variables: int) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_campaign(Path(folder), results, variables)
        words = [str(RUNNER), "serve", folder, "--no-open"]
        server = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        try:
            assert server.stdout
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline().decode().strip())
            print(f"{results} results, {variables} variables")
            page.get_by_text("Start a campaign").wait_for()
            tours = [[page.evaluate(SCREEN, screen) for screen in SCREENS] for _ in range(6)]
            for screen, (first, *later) in zip(SCREENS, np.transpose(tours), strict=True):
                print(f"  {screen}: {np.median(later):.0f}, at first {first:.0f}", flush=True)
            moves = [page.evaluate(SLIDER, step / 20) for step in range(20)]
            print(f"  slider: {np.median(moves):.0f}, at worst {max(moves):.0f}")
        finally:
            server.kill()


if __name__ == "__main__":
    measure(1000, 10)
    measure(10_000, 50)
