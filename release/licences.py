"""Prints the licence of every crate that a package is built from: licences.py PACKAGE TARGET"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

NAMES = ("licen", "copying", "copyright", "notice", "unlicense")


def output(*words: str) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def crates(package: str, target: str) -> list[dict[str, Any]]:
    """Those of other authors that are linked into the package."""
    options = ["--locked", "--all-features"]
    tree = output(
        *["cargo", "tree", *options, "--package", package, "--target", target],
        *["--edges", "normal,no-proc-macro", "--prefix", "none"],
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    known = json.loads(output("cargo", "metadata", *options, "--format-version", "1"))["packages"]
    return [it for it in known if it["source"] and (it["name"], f"v{it['version']}") in linked]


def texts(crate: dict[str, Any]) -> list[str]:
    folder = Path(crate["manifest_path"]).parent
    found = [it for it in sorted(folder.iterdir()) if it.name.lower().startswith(NAMES)]
    files = [file for it in found for file in (sorted(it.iterdir()) if it.is_dir() else [it])]
    return [file.read_text(errors="replace").strip() for file in files]


def main(package: str, target: str) -> None:
    print("evocat contains Rust's standard library (MIT OR Apache-2.0, by the Rust Project")
    print("Developers) and these crates. The source of each is at https://crates.io/crates/NAME.\n")
    users = defaultdict(list)
    for crate in crates(package, target):
        authors = f", by {', '.join(crate['authors'])}" if crate["authors"] else ""
        print(f"{crate['name']} {crate['version']}: {crate['license']}{authors}")
        for text in texts(crate):
            users[text].append(crate["name"])
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
