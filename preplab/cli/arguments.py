"""The command line. The commands are in `commands`, which is slow to import."""

import argparse
import gc
import runpy
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from preplab.runtime import warning_filters
from preplab.runtime.errors import PrepError

FORMATS = ("csv", "parquet", "xlsx")
MODELS = ("linear", "neighbours", "boosting")


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="preplab",
        description="Turn a messy table into model-ready data. With no command, start the app; "
        "options such as --server.port 8600 go to Streamlit.",
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    inspect = commands.add_parser("inspect", help="show how a file is read")
    inspect.add_argument("data", type=Path)
    inspect.add_argument("--json", action="store_true", help="print JSON")

    suggest = commands.add_parser("suggest", help="print a recipe, with reasons on standard error")
    suggest.add_argument("data", type=Path)
    suggest.add_argument("--target", metavar="COLUMN", help="the column to predict")
    suggest.add_argument("--search", action="store_true", help="try alternatives and keep the best")
    suggest.add_argument(
        "--model", choices=MODELS, default="linear", help="the model to search for"
    )

    profile = commands.add_parser("profile", help="write a table's overview as one offline page")
    profile.add_argument("data", type=Path)
    profile.add_argument("--target", metavar="COLUMN", help="the column to predict")
    profile.add_argument("--out", type=Path, required=True, metavar="FILE.html")

    for command in (inspect, suggest, profile):
        command.add_argument(
            "--recipe", type=Path, help="take reading options, types and roles from it"
        )

    run = commands.add_parser("run", help="run a recipe and write the data, script and summary")
    run.add_argument("recipe", type=Path)
    run.add_argument("data", type=Path)
    run.add_argument("--out", type=Path, required=True, metavar="DIR")
    run.add_argument("--format", choices=FORMATS, default="csv")
    run.add_argument("--verify", action="store_true", help="check the script against the data")
    run.add_argument("--report", action="store_true", help="also write report.html")

    apply = commands.add_parser(
        "apply", help="transform new files with what a training file taught"
    )
    apply.add_argument("recipe", type=Path)
    apply.add_argument("new", type=Path, nargs="+", help="files, or folders of files")
    apply.add_argument("--fit", type=Path, required=True, metavar="DATA", help="the training file")
    apply.add_argument(
        "--out", type=Path, required=True, metavar="PATH",
        help="a .csv, .parquet or .xlsx file, or a new folder for Parquet parts",
    )  # fmt: skip
    apply.add_argument(
        "--fit-rows", type=_positive, metavar="N", help="learn from a sample of N rows"
    )
    apply.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    _add_reading_options(apply)
    return top


def _add_reading_options(apply: argparse.ArgumentParser) -> None:
    """One for each of a recipe's `read` settings, under the same name."""
    new = apply.add_argument_group("reading the new files", "Whatever is left out is detected.")
    new.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, or a file inside a zip")
    new.add_argument("--encoding", metavar="NAME", help="such as cp1250")
    new.add_argument(
        "--separator", type=lambda mark: "\t" if mark in ("tab", r"\t") else mark, metavar="MARK",
        help="the character between values, or tab, or spaces",
    )  # fmt: skip
    new.add_argument("--header-row", type=int, metavar="N", help="from 1; 0 means no header")
    new.add_argument("--header-rows", type=int, metavar="N", help="rows that make up the names")
    new.add_argument("--footer-rows", type=int, metavar="N", help="rows of notes or totals")
    new.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    new.add_argument("--date-order", choices=("day_first", "month_first"))
    switches = {
        "--skip-long-rows": "skip rows with more values than the header",
        "--keep-all-rows": "keep what looks like units, totals, titles, notes or a second table",
        "--fill-merged": "give a merged cell's value to each of its rows",
        "--quotes": "take quotation marks to enclose values",
    }
    for name, about in switches.items():
        about += "; by default as the recipe says"
        new.add_argument(name, action=argparse.BooleanOptionalAction, help=about)


def start_app(options: list[str]) -> None:
    package = Path(__file__).resolve().parents[1]
    root = package / "web" if (package / "web").is_dir() else package.parent
    sys.argv = ["streamlit", "run", str(root / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")


@cache
def _command(name: str) -> Callable:
    """The libraries' objects last as long as the process, so looking for garbage there is waste."""
    gc.disable()
    try:
        module = import_module(f"preplab.cli.{'inspection' if name == 'inspect' else 'commands'}")
        return partial(import_module("preplab.cli.console").execute, getattr(module, name))
    finally:
        gc.freeze()
        if name != "apply":  # It must free each block, while the others hold one table to the end.
            gc.set_threshold(50_000)
        gc.enable()


def main() -> None:
    words = sys.argv[1:]
    if not words or (words[0].startswith("--") and "." in words[0]):
        start_app(words)
        return
    arguments = parser().parse_args(words)
    warning_filters.keep_apart()
    try:
        _command(arguments.command)(arguments)
    except PrepError as error:
        print(f"preplab: {error}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        pass  # Whoever read the remarks has seen enough.
