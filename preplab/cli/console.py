"""What a command shows: progress, remarks and output."""

import codecs
import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from preplab.runtime import progress
from preplab.runtime.errors import DiskError
from preplab.runtime.words import quote

# A command gives its output, and remarks for standard error.
Command = Callable[[Namespace], tuple[str, list[str]]]


def execute(command: Command, arguments: Namespace) -> None:
    with _progress_bar():
        output, remarks = command(arguments)
    for remark in remarks:
        print(remark, file=sys.stderr)
    _print(output)


def _print(output: str) -> None:
    """A file or pipe gets UTF-8, whatever the code page. A terminal gets what it can show."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        print(output, end="", flush=True)
    except OSError as error:
        # Python would try to write the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise DiskError(
                f"Could not write the output: {quote(error.strerror or error, 200)}. "
                "Check that the disk has room."
            ) from None


def as_json(data: object) -> str:
    """Under a code page, plain ASCII: PowerShell recodes whatever it redirects."""
    escaped = codecs.lookup(sys.stdout.encoding or "utf-8").name != "utf-8"
    return json.dumps(data, indent=2, ensure_ascii=escaped, allow_nan=False) + "\n"


@contextmanager
def _progress_bar() -> Iterator[None]:
    """A bar on standard error, which appears only when the work takes a while."""
    form = "{desc} {percentage:3.0f}% |{bar:24}| {elapsed}"
    pause = 0.1 if sys.stderr.isatty() else 2
    with tqdm(total=1, delay=3, leave=False, bar_format=form, mininterval=pause, miniters=0) as bar:

        def show(label: str, done: float) -> None:
            bar.desc = label or bar.desc
            bar.update(min(1, done) - bar.n if label else 0)

        with progress.listening(show):
            yield
