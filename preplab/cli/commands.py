"""What the commands do."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from preplab.engine.run import Run
from preplab.export.verify import verify
from preplab.reading.source import Source
from preplab.recipe.schema import MOST_RECIPE_BYTES, Recipe
from preplab.report.bundle import Bundle
from preplab.runtime import progress
from preplab.runtime.cache import SHARED, Cache
from preplab.runtime.errors import PrepError
from preplab.runtime.files import staged
from preplab.runtime.words import count, number, quote
from preplab.stats.profile import column_facts


def execute(arguments: Namespace) -> None:
    command = {"inspect": inspect, "suggest": suggest, "run": run, "apply": apply}[
        arguments.command
    ]
    with _progress_bar():
        output, remarks = command(arguments)
    for remark in remarks:
        print(remark, file=sys.stderr)
    print(output, end="")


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
        return json.dumps(facts, indent=2) + "\n", []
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

    recipe = _recipe(arguments.recipe)
    if arguments.target is not None:
        recipe = recipe.edit({("target",): {"column": arguments.target}})
    if arguments.search and not recipe.target:
        raise PrepError("A search scores recipes against a target. Name one with `--target`.")
    start = Run.open(Source(arguments.data), recipe)
    suggestion = suggest_recipe(start)
    recipe, reasons = suggestion.recipe, suggestion.reasons
    if arguments.search:
        found = search(start.with_recipe(recipe), arguments.model)
        recipe, reasons = found.best.recipe, [*reasons, *found.reasons]
    return recipe.to_json(), [*_doubts(start), *(f"- {reason}" for reason in reasons)]


def run(arguments: Namespace) -> tuple[str, list[str]]:
    found = _open(arguments.data, _recipe(arguments.recipe))
    bundle, remarks = Bundle(found, arguments.format), _doubts(found)
    names = [*bundle.files, *(["report.html"] if arguments.report else [])]
    _refuse_overwriting([arguments.out / name for name in names], [arguments.data])
    if arguments.report:
        found.cache = SHARED  # The report looks back at every stage.
    parts, replaces_a_run = bundle.parts, (arguments.out / "summary.json").exists()
    with staged(arguments.out) as folder:
        bundle.write(folder)
        if arguments.report:
            bundle.write_report(folder / "report.html")
        if arguments.verify:
            check = verify(found, parts)
            if not check.matches:
                raise PrepError(check.message)
            remarks.append(check.message)
    stale = arguments.out / f"test.{arguments.format}"
    if "test" not in parts and replaces_a_run and stale.resolve() != arguments.data.resolve():
        stale.unlink(missing_ok=True)  # Its rows are now among the training rows.
    sizes = (f"{name} {len(part):,} × {part.shape[1]:,}" for name, part in parts.items())
    return "", [*remarks, f"Wrote {', '.join(sizes)} to {quote(arguments.out, 200)}."]


def apply(arguments: Namespace) -> tuple[str, list[str]]:
    from preplab.newdata.many_files import apply_to_files, list_files
    from preplab.newdata.sampling import open_sample
    from preplab.newdata.transformer import NewDataTransformer

    recipe, files = _recipe(arguments.recipe), list_files(arguments.new)
    _refuse_overwriting([arguments.out], [arguments.fit, arguments.recipe, *files])
    if arguments.fit_rows:
        trained = open_sample(Source(arguments.fit), recipe, arguments.fit_rows)
    else:
        trained = _open(arguments.fit, recipe)
    remarks, transformer = _doubts(trained), NewDataTransformer.of(trained)
    del trained
    result = apply_to_files(
        transformer, [Source(file) for file in files], arguments.out, arguments.scheduler
    )
    done = f"Wrote {count(result.drift.rows, 'row')} to {quote(arguments.out, 200)}."
    checks = [*(note.text for note in result.notes if note.doubt), *result.remarks]
    return "", [*remarks, *(f"Check: {check}" for check in checks), done]


def _refuse_overwriting(outputs: list[Path], inputs: list[Path]) -> None:
    if clash := {path.resolve() for path in outputs} & {path.resolve() for path in inputs}:
        raise PrepError(
            f"That would overwrite the input {quote(min(clash), 200)}. Choose another `--out`."
        )
