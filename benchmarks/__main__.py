"""Runs the benchmarks and prints a Markdown table for each."""

import argparse
import compileall
import importlib
import platform
import tempfile
from pathlib import Path

import psutil

from benchmarks.common import ROOT

PARTS = [
    "job",
    "paths",
    "vif",
    "reading",
    "stream",
    "clicks",
    "explore",
    "derive",
    "crowd",
    "shapes",
    "quality",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--folder", type=Path, help="keep the generated files here, and reuse them")
    parser.add_argument(
        "--table",
        nargs=2,
        action="append",
        default=[],
        metavar=("FILE", "TARGET"),
        help="a table for `quality`, instead of those that packages ship",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    compileall.compile_dir(ROOT / "preplab", quiet=1)  # As installing it does.
    memory = psutil.virtual_memory().total / 2**30
    print(f"{psutil.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        for name in arguments.parts or PARTS:
            module = importlib.import_module(f"benchmarks.{name}")
            print(f"\n{module.__doc__}\n")
            rows = module.measure(arguments.table) if name == "quality" else module.measure(folder)
            for place, row in enumerate(rows):
                if place == 0:
                    print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
                print(f"| {' | '.join(map(str, row.values()))} |", flush=True)


if __name__ == "__main__":
    main()
