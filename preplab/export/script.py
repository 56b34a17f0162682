"""The exported script: the recipe as plain pandas and scikit-learn."""

from preplab.codegen.formatting import function
from preplab.engine.run import Run
from preplab.export.sections import RecipeCode
from preplab.export.tables import count_formulas

DOCSTRING = '''"""Prepare a table for modelling. Run: python pipeline.py DATA --out DIR"""'''
MAIN = """if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--out", type=Path, default="prepared")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, part in prepare(arguments.data).items():
        {part}.to_csv(arguments.out / f"{{name}}.csv", index=False)"""


def script(run: Run) -> str:
    code, load, preprocessor = RecipeCode.begun(run)
    removals = code.removals()
    fitting, parts = code.fitting()
    lines = [*code.splitting(), *(line for removal in removals for line in removal.lines)]
    lines += [*([""] if len(lines) > 2 else []), *fitting]
    lines.append(f"return {{{', '.join(f'{name!r}: {part}' for name, part in parts.items())}}}")
    about = "The finished rows. Everything is learned from the training rows alone."
    blocks = [
        *load,
        *(definition for removal in removals for definition in removal.functions),
        preprocessor,
        function("prepare(path)", about, lines),
        MAIN.format(part="safe_to_open(part)" if _writes_formulas(run) else "part"),
    ]
    return f"{DOCSTRING}\n\n{code.printer.complete(*blocks)}\n"


def _writes_formulas(run: Run) -> bool:
    """Whether a spreadsheet would run some name or text of the finished data."""
    output = run.stage().output
    text = output.head(0).select_dtypes(exclude=["number", "datetime"]).columns
    as_read = run.table.frame[
        [*run.roles.carried, *(name for name in text if name in run.table.frame)]
    ]
    return bool(count_formulas(output) or count_formulas(as_read))


def step_code(run: Run, name: str) -> str:
    """One step on its own, below the imports and lists that it needs."""
    code = RecipeCode(run, run.stage(name))
    definitions = code.section(name).definitions
    return code.printer.complete(*definitions) or "# This step has nothing to do here."
