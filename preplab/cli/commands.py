"""What the commands do."""

import codecs
import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import pandas as pd
from pydantic import ValidationError
from tqdm import tqdm

from preplab.cli.run_folder import RunFolder
from preplab.engine.run import Run
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.recipe.schema import MOST_RECIPE_BYTES, Recipe
from preplab.runtime import progress
from preplab.runtime.cache import SHARED, Cache
from preplab.runtime.errors import DiskError, LongRowError, PrepError
from preplab.runtime.files import staged
from preplab.runtime.words import count, listing, number, quote
from preplab.stats.profile import column_facts


def execute(arguments: Namespace) -> None:
    commands = {each.__name__: each for each in (inspect, suggest, profile, run, apply)}
    command = commands[arguments.command]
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


def _json(data: object) -> str:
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


def _recipe(path: Path | None) -> Recipe:
    if path is None:
        return Recipe.of()
    with Source(path).path.open("rb") as file:
        return Recipe.from_json(file.read(MOST_RECIPE_BYTES + 1))


def _recipe_with_target(arguments: Namespace) -> Recipe:
    recipe = _recipe(arguments.recipe)
    if arguments.target is None:
        return recipe
    return recipe.edit({("target",): {"column": arguments.target}})


def _open(data: Path, recipe: Recipe) -> Run:
    # A command never goes back to an earlier stage, so it remembers only the latest.
    return Run.open(Source(data), recipe, Cache(1))


def _doubts(run: Run) -> list[str]:
    return [f"Check: {note.text}" for note in run.table.notes if note.doubt]


def inspect(arguments: Namespace) -> tuple[str, list[str]]:
    found = _open(arguments.data, _recipe(arguments.recipe))
    table = found.table
    columns = [{k: v for k, v in facts.items() if k != "bars"} for facts in column_facts(found)]
    notes, decisions = [note.text for note in table.notes], table.layout.summary
    if arguments.json:
        read = {name.lower(): value for name, value in decisions.items()}
        facts = {"rows": len(table.frame), "read": read, "notes": notes, "columns": columns}
        return _json(facts), []
    grid = pd.DataFrame(columns).map(
        lambda v: number(v) if isinstance(v, float) else v, na_action="ignore"
    )
    lines = [
        f"{count(len(table.frame), 'row')} × {count(len(columns), 'column')}",
        *(f"{name}: {value}" for name, value in decisions.items()),
        "",
        grid.fillna("").to_string(index=False),
        *([""] if notes else []),
        *(f"- {note}" for note in notes),
    ]
    return "\n".join(lines) + "\n", []


def suggest(arguments: Namespace) -> tuple[str, list[str]]:
    from preplab.advice.search import search
    from preplab.advice.suggest import suggest_recipe

    recipe = _recipe_with_target(arguments)
    if arguments.search and not recipe.target:
        raise PrepError("A search scores recipes against a target. Name one with `--target`.")
    start = Run.open(Source(arguments.data), recipe)
    suggestion = suggest_recipe(start)
    recipe, reasons = suggestion.recipe, suggestion.reasons
    if arguments.search:
        found = search(start.with_recipe(recipe), arguments.model)
        recipe, reasons = found.best.recipe, [*reasons, *found.reasons]
    return _json(recipe.to_dict()), [*_doubts(start), *(f"- {reason}" for reason in reasons)]


def profile(arguments: Namespace) -> tuple[str, list[str]]:
    from preplab.report.profile import write_profile

    out = arguments.out
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise PrepError(
            f"The profile is a web page, and {quote(out, 200)} is no `.html` file. "
            "Choose another `--out`."
        )
    _refuse_overwriting([out], list(filter(None, [arguments.data, arguments.recipe])))
    found = Run.open(Source(arguments.data), _recipe_with_target(arguments))
    with staged(out) as draft:
        write_profile(found, draft)
    return "", [*_doubts(found), f"Wrote the profile to {quote(out, 200)}."]


def run(arguments: Namespace) -> tuple[str, list[str]]:
    from preplab.export.verify import verify
    from preplab.report.bundle import Bundle

    found = _open(arguments.data, _recipe(arguments.recipe))
    bundle, remarks = Bundle(found, arguments.format), _doubts(found)
    names = [*bundle.files, *(["report.html"] if arguments.report else [])]
    _refuse_overwriting([arguments.out / name for name in names], [arguments.data])
    out = RunFolder(arguments.out, names)
    _refuse_overwriting([arguments.out / name for name in out.earlier], [arguments.data])
    if arguments.report:
        found.cache = SHARED  # The report looks back at every stage.
    parts = bundle.parts
    with out.replaced() as folder:
        bundle.write(folder)
        if arguments.report:
            bundle.write_report(folder / "report.html")
        if arguments.verify:
            check = verify(found, parts)
            if not check.matches:
                raise PrepError(check.message)
            remarks.append(check.message)
    if out.edited:
        remarks.append(f"Check: Left {listing(out.edited)} of the earlier run, changed since.")
    sizes = (f"{name} {len(part):,} × {part.shape[1]:,}" for name, part in parts.items())
    return "", [*remarks, f"Wrote {', '.join(sizes)} to {quote(arguments.out, 200)}."]


def apply(arguments: Namespace) -> tuple[str, list[str]]:
    from preplab.newdata.many_files import apply_to_files, list_files
    from preplab.newdata.sampling import open_sample
    from preplab.newdata.transformer import NewDataTransformer

    recipe, files = _recipe(arguments.recipe), list_files(arguments.new)
    _refuse_overwriting([arguments.out], [arguments.fit, arguments.recipe, *files])
    options = _reading_options(arguments)
    if arguments.fit_rows:
        trained = open_sample(Source(arguments.fit), recipe, arguments.fit_rows)
    else:
        trained = _open(arguments.fit, recipe)
    remarks, transformer = _doubts(trained), NewDataTransformer.of(trained)
    del trained
    sources = [Source(file) for file in files]
    try:
        result = apply_to_files(transformer, sources, arguments.out, arguments.scheduler, options)
    except LongRowError as error:
        raise PrepError(str(error).replace("`skip_long_rows`", "`--skip-long-rows`")) from None
    done = f"Wrote {count(result.drift.rows, 'row')} to {quote(arguments.out, 200)}."
    checks = [*(note.text for note in result.notes if note.doubt), *result.remarks]
    return "", [*remarks, *(f"Check: {check}" for check in checks), done]


def _reading_options(arguments: Namespace) -> ReadOptions:
    given = {name: getattr(arguments, name, None) for name in ReadOptions.model_fields}
    try:
        return ReadOptions.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise PrepError(
            f"`--{name.replace('_', '-')}` cannot be {quote(given[name])}. "
            f"{ReadOptions.model_fields[name].description}"
        ) from None


def _refuse_overwriting(outputs: list[Path], inputs: list[Path]) -> None:
    for output, given in product(filter(Path.exists, outputs), filter(Path.exists, inputs)):
        if output.samefile(given):
            raise PrepError(
                f"That would overwrite the input {quote(given, 200)}. Choose another `--out`."
            )
