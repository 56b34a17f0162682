"""The commands that work with a recipe."""

from argparse import Namespace
from itertools import product
from pathlib import Path

from pydantic import ValidationError

from preplab.cli.console import as_json
from preplab.cli.run_folder import RunFolder
from preplab.engine import ledger
from preplab.engine.run import Run
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.recipe.schema import MOST_RECIPE_BYTES, Recipe
from preplab.runtime.cache import SHARED, Cache
from preplab.runtime.errors import LongRowError, PrepError
from preplab.runtime.files import staged
from preplab.runtime.words import count, listing, quote


def read_recipe(path: Path | None) -> Recipe:
    if path is None:
        return Recipe.of()
    with Source(path).path.open("rb") as file:
        return Recipe.from_json(file.read(MOST_RECIPE_BYTES + 1))


def _recipe_with_target(arguments: Namespace) -> Recipe:
    recipe = read_recipe(arguments.recipe)
    if arguments.target is None:
        return recipe
    return recipe.edit({("target",): {"column": arguments.target}})


def open_run(source: Source, recipe: Recipe) -> Run:
    # A command never goes back to an earlier stage, so it remembers only the latest.
    return Run.open(source, recipe, Cache(1))


def _doubts(run: Run) -> list[str]:
    return [f"Check: {note.text}" for note in ledger.reading_notes(run) if note.doubt]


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
    return as_json(recipe.to_dict()), [*_doubts(start), *(f"- {reason}" for reason in reasons)]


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

    found = open_run(Source(arguments.data), read_recipe(arguments.recipe))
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

    recipe, files = read_recipe(arguments.recipe), list_files(arguments.new)
    _refuse_overwriting([arguments.out], [arguments.fit, arguments.recipe, *files])
    options = _reading_options(arguments)
    training = Source(arguments.fit)
    sources = [training if each.key == training.key else each for each in map(Source, files)]
    training.is_read_again = training in sources
    if arguments.fit_rows:
        trained = open_sample(training, recipe, arguments.fit_rows)
    else:
        trained = open_run(training, recipe)
    remarks, transformer = _doubts(trained), NewDataTransformer.of(trained)
    del trained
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
