"""The exported script: the recipe as plain scikit-learn."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sklearn.pipeline import Pipeline

from preplab.engine.fitted_recipe import FittedRecipe
from preplab.engine.fitting import Fitted
from preplab.engine.run import Run, Stage
from preplab.export.inlining import inline
from preplab.export.loader import load_lines
from preplab.export.printing import Printer

LISTS = {"NUMBERS": "number", "CATEGORIES": "category", "DATES": "date"}
IMPORTS = {"argparse": ("", "argparse"), "hashlib": ("", "hashlib"), "Path": ("pathlib", "Path")}
DOCSTRING = '''"""Prepare a table for modelling. Written by PrepLab, which it does not need.

Write the prepared rows as CSV files:

    python pipeline.py DATA --out DIR

Or put the steps in front of a model, so that each fold refits them:

    from pipeline import {target}build_preprocessor, load
    from sklearn.pipeline import make_pipeline

    table = load("DATA"){rows}
    fitted = make_pipeline(build_preprocessor(), model).fit(table{y})

The steps take only the features from the table, and remove no rows. Holding out test rows and
removing outliers happen in `prepare`.
"""'''
MAIN = """def main() -> None:
    parser = argparse.ArgumentParser(description="Write the prepared rows as CSV files.")
    parser.add_argument("data", type=Path, help="the table to prepare")
    parser.add_argument("--out", type=Path, default=Path("prepared"), help="the folder to write")
    arguments = parser.parse_args()
    parts = prepare(arguments.data)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, part in parts.items():
        with (arguments.out / f"{name}.csv").open("wb") as file:
            write_csv(part, file)"""
HELPERS = "# Helpers: reading, writing, and the few things that scikit-learn lacks."
COMMENTS = {"MEASURES": "  # Dummies are uint8."}


@lru_cache(maxsize=64)
def tidy(code: str) -> str:
    import black  # Slow to import, and only exports need it.

    return black.format_str(code, mode=black.Mode(line_length=100)).strip()


def _constant(name: str, code: str) -> str:
    """An assignment. A long list fills its lines, where black would give each name its own."""
    line = f"{name} = {code}{COMMENTS.get(name, '')}"
    if len(line) <= 100 or not code.startswith("["):
        return tidy(line)
    lines = ["   "]
    for item in re.findall(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+""", code):
        item = f'"{item[1:-1]}"' if item.startswith("'") and '"' not in item else item
        if len(lines[-1]) + len(item) > 97 and lines[-1].strip():
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([f"{name} = [", *lines, "]"])


def _function(signature: str, docstring: str, lines: Iterable[str]) -> str:
    return "\n    ".join([f"def {signature}:", f'"""{docstring}"""', *lines])


def _printer(run: Run) -> Printer:
    features = run.roles.features
    lists = {label: [n for n in features if features[n] == kind] for label, kind in LISTS.items()}
    printer = Printer(lists | {"KEPT": run.roles.kept})
    printer.imports |= IMPORTS
    return printer


def _step_lines(steps: Iterable[Fitted], printer: Printer) -> list[str]:
    lines = []
    for step in steps:
        printer.topic = step.part.name
        lines += [f"# {step.part.about}", f"{step.part.name} = {printer.code(step.estimator)}"]
    return lines


def _preprocessor(stage: Stage, printer: Printer) -> str:
    names = ", ".join(f"({step.part.name!r}, {step.part.name})" for step in stage.steps)
    lines = _step_lines(stage.steps, printer)
    lines.append(f"steps = [{names or (repr(('features', 'passthrough')))}]")
    lines.append(f"return {printer.name_of(Pipeline)}(steps).set_output(transform='pandas')")
    return _function("build_preprocessor() -> Pipeline", "The steps, not yet fitted.", lines)


def _split_lines(run: Run, stage: Stage, printer: Printer) -> list[str]:
    rows = "load(path)" + (".dropna(subset=[TARGET])" if run.roles.target else "")
    rows += ".drop_duplicates()" if run.recipe.drop_duplicates else ""
    if not stage.rows.hold_out:
        return [f"train = {rows}"]
    return [
        f"table = {rows}",
        f"held_out = {printer.apply(stage.rows.hold_out, 'table')}",
        "train, test = table[~held_out], table[held_out]",
    ]


def _outlier_lines(run: Run, stage: Stage, printer: Printer) -> list[str]:
    method = run.recipe.outliers
    if not (method and stage.verdict) or method.action == "clip":
        return []
    printer.topic, scores = "outlier", stage.verdict.scores
    lines = [
        "# Outliers are judged by the training rows alone. A lower score is more unusual.",
        f"judged = {printer.columns(scores.columns)}",
        f"detector = {printer.code(scores.detector)}",
        "scores = detector.fit(train[judged]).score_samples(train[judged])",
        f"cut = {printer.apply(method.cut(), 'scores')}",
        "outliers = scores < cut",
    ]
    if run.put_back:
        rows = printer.constant("PUT_BACK", repr(run.put_back))
        digest = printer.constant("PUT_BACK_FILE", repr(run.source.digest))
        lines += [
            "# Rows put back by hand, counted from 1, which mean nothing in another file.",
            f"if hashlib.sha256(Path(path).read_bytes()).hexdigest() == {digest}:",
            f"    outliers &= ~(train.index + 1).isin({rows})",
        ]
    if method.action == "remove":
        return [*lines, "train = train[~outliers]"]
    flag = run.fitted_recipe(stage).flag_name
    lines.append(f"train[{flag!r}] = outliers.astype('uint8')")
    if stage.rows.hold_out:
        lines.append(
            f"test[{flag!r}] = (detector.score_samples(test[judged]) < cut).astype('uint8')"
        )
    return lines


def _finish(model: FittedRecipe, stage: Stage, printer: Printer) -> str:
    roles, names = model.roles, list(stage.features)
    kept = [
        *([printer.columns(roles.kept)] if roles.kept else []),
        *([repr([model.flag_name])] if model.flagger else []),
    ]
    pieces = [*([f"rows[{' + '.join(kept)}]"] if kept else []), *(["features"] if names else [])]
    lines = []
    if model.feature_names(names) != names:
        taken = " + ".join([*kept, *(["[TARGET]"] if roles.target else [])])
        lines.append(f"features.columns = unique_names(features.columns, taken={taken})")
    if model.labels:
        codes = printer.constant("LABELS", printer.code(model.labels))
        pieces.append(f"rows[TARGET].astype(object).map({codes})")
    elif roles.target:
        pieces.append("rows[TARGET]")
    lines.append(f"return pd.concat([{', '.join(pieces)}], axis=1)")
    signature = "assemble(rows: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame"
    return _function(
        signature, "Put the features beside the columns that are carried along.", lines
    )


def _prepare(run: Run, stage: Stage, printer: Printer, assembled: bool) -> str:
    lines = _split_lines(run, stage, printer)
    if outliers := _outlier_lines(run, stage, printer):
        lines += ["", *outliers]
    if stage.sparse is not None:
        printer.topic, counted = (
            "complete",
            [n for n in run.roles.features if n not in stage.sparse],
        )
        lines.append(f"train = train.dropna(subset={printer.columns(counted)})")
    target = ", train[TARGET]" if run.roles.target else ""
    calls = {"train": f"preprocessor.fit_transform(train{target})"}
    calls |= {"test": "preprocessor.transform(test)"} if stage.rows.hold_out else {}
    parts = [
        f"{n!r}: {f'assemble({n}, {call})' if assembled else call}" for n, call in calls.items()
    ]
    lines += ["", "preprocessor = build_preprocessor()", f"return {{{', '.join(parts)}}}"]
    about = "Learn from the training rows, and transform every part."
    return _function("prepare(path: Path) -> dict[str, pd.DataFrame]", about, lines)


def _constants(printer: Printer) -> str:
    order = [*printer.lists, "TARGET"]
    names = sorted(printer.constants, key=lambda name: [*order, name].index(name))
    return "\n".join(_constant(name, printer.constants[name]) for name in names)


def script(run: Run, stage: Stage) -> str:
    printer, model = _printer(run), run.fitted_recipe(stage)
    if run.roles.target:
        printer.constant("TARGET", repr(run.roles.target))
    assembled = bool(model.carried or model.flagger)
    load = load_lines(run.table, printer)
    functions = [
        _function(
            "load(path: Path | str) -> pd.DataFrame", "Read the file and type its columns.", load
        ),
        _preprocessor(stage, printer),
        _prepare(run, stage, printer, assembled),
        *([_finish(model, stage, printer)] if assembled else []),
        MAIN,
    ]
    body = "\n\n\n".join([_constants(printer), *map(tidy, functions)]).strip()
    imports, helpers = inline(body, printer.imports)
    column = "TARGET" if run.roles.target else ""
    docstring = DOCSTRING.format(
        target=column and "TARGET, ",
        rows=column and ".dropna(subset=[TARGET])",
        y=column and ", table[TARGET]",
    )
    ending = 'if __name__ == "__main__":\n    main()\n'
    return "\n\n\n".join(
        [f"{docstring}\n\n{tidy(imports)}\n\n{body}", f"{HELPERS}\n\n{helpers}", ending]
    )


def step_code(run: Run, name: str) -> str:
    """One step's own lines of the script, below the lists that they use."""
    printer, stage = _printer(run), run.stage(name)
    lines = _outlier_lines(run, stage, printer) if name == "outliers" else []
    code = tidy("\n".join([*lines, *_step_lines(stage.steps_of(name), printer)]))
    return f"{_constants(printer)}\n\n{code}".strip() or "# This step has nothing to do here."
