"""A recipe's code, in the pieces that the script, the notebook and the Code tabs are made of."""

import inspect
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Self

from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import TargetEncoder

from preplab.codegen.formatting import function
from preplab.codegen.printer import Code, Printer
from preplab.engine.run import STAGES, START, Run
from preplab.engine.stage import Stage
from preplab.export.blocks import Block, chain_code, side_by_side
from preplab.export.lanes import regroup
from preplab.export.loader import load_function
from preplab.reading.options import ColumnType
from preplab.runtime.words import count, join, listing, quote
from preplab.steps.base import Step
from preplab.steps.derive import needed_for
from preplab.steps.features import LIST_NAMES
from preplab.steps.operations import FittedOperation
from preplab.steps.routes import steps_of

AS_TABLES = ".set_output(transform='pandas')"


@dataclass(frozen=True)
class Section:
    """One step. `definitions` run on their own. `use` runs them on `train` and its `features`."""

    title: str
    prose: str
    definitions: list[str]
    use: list[str] = field(default_factory=list)


class RecipeCode:
    """The code up to a stage. All its pieces share one printer, and so the names of their lists."""

    def __init__(self, run: Run, stage: Stage) -> None:
        self.run, self.stage = run, stage
        self.regrouped = regroup(stage.operations, list(stage.features))
        usual = list(LIST_NAMES.values())
        lanes = sorted(self.regrouped.lanes, key=lambda lane: [*usual, lane.name].index(lane.name))
        lists = {lane.name.upper(): lane.columns for lane in lanes if not lane.is_added}
        self.printer = Printer(lists | {"KEPT": run.roles.kept}, run.roles.target)

    @classmethod
    def begun(cls, run: Run) -> tuple[Self, list[str], str]:
        """The whole recipe's code, with its `load` and `build_preprocessor` written.

        The script and the notebook share these, as `load` is tried on every spelling in the file.
        """
        code = cls(run, run.stage())

        def begin() -> tuple[Printer, list[str], str]:
            preprocessor = code._preprocessor()  # First, as it names the lists.
            return code.printer, code._load(), preprocessor

        printer, load, preprocessor = run.remember(("begun code", run.recipe), begin)
        code.printer = deepcopy(printer)
        return code, load, preprocessor

    def _load(self) -> list[str]:
        """The functions that give the table, with its derived columns."""
        run, roles, checked = self.run, self.run.roles, self.run.table.derivations
        read = {name for each in checked for name in each.reads}
        read |= {name for each in run.table_actions for name in getattr(each, "reads", [])}
        split = [each.column for each in run.recipe.split.mentions()] if run.recipe.split else []
        used = (
            run.table.columns
            if run.recipe.drop_duplicates
            else {*read, *split, *roles.features, *roles.carried}
        )
        floats = {*read, *roles.features, *(roles.carried[-1:] if self._names_classes() else [])}
        self.printer.derived = {each.name for each in checked}
        finish = "add_columns({})" if checked else "{}"
        needed = needed_for(roles.features, checked)
        load = load_function(run.table.as_read, used, floats, needed, self.printer, finish)
        return [*([self._adding_columns()] if checked else []), load]

    def _adding_columns(self) -> str:
        checked, lines = self.run.table.derivations, []
        required = needed_for(self.run.roles.features, checked)
        for each in checked:
            line = f"table[{self.printer.column(each.name)}] = {each.compiled.code}"
            if optional := [name for name in each.reads if name not in required]:
                present = " and ".join(f"{name!r} in table" for name in optional)
                line = f"if {present}:  # New rows may lack it.\n    {line}"
            lines.append(line)
        about = "New columns, each worked out row by row."
        return function("add_columns(table)", about, [*lines, "return table"])

    def _names_classes(self) -> bool:
        """Whether columns are named after the target's classes, so that 1 and 1.0 would differ."""
        routes = [route for each in self.stage.operations for route in each.routes]
        return self.run.roles.classes is not None and any(
            isinstance(step, TargetEncoder)
            for route in routes
            for step in steps_of(route.estimator)
        )

    def splitting(self) -> list[str]:
        """Lines that make `train`, and `test` if rows are held out, of the file at `path`."""
        hold_out, actions = self.stage.rows.hold_out, self.run.table_actions
        name = "table" if hold_out else "train"
        early = [
            f"{name} = {each.code(self.printer, name)}" for each in actions if not each.trains_only
        ]
        late = [
            f"train = {each.code(self.printer, 'train')}" for each in actions if each.trains_only
        ]
        return [
            f"{name} = load(path)",
            *early,
            *(hold_out.code(self.printer) if hold_out else []),
            *late,
        ]

    def removals(self, step: str | None = None) -> list[Code]:
        found = [removal for name, removal in self.stage.removals if step in (None, name)]
        return [removal.code(self.printer) for removal in found]

    def _preprocessor(self) -> str:
        printer, regrouped, lines, pairs = self.printer, self.regrouped, [], []
        if regrouped.left_out:
            names = join((ascii(name)[:24] for name in regrouped.left_out), 3)
            lines.append(f"# Left out as empty or flat: {names}."[:95])
        for lane in regrouped.lanes:
            chain = chain_code(lane.routes, printer)
            columns = printer.columns(lane.columns, lane.name.upper())
            comment = next((route.comment for route in lane.routes if route.comment), "")
            if chain.startswith(f"{make_pipeline.__name__}(") or len(chain) > 40:
                lines += [f"# {comment}"] if comment and comment not in chain else []
                lines.append(f"{lane.name} = {chain}")
                chain = lane.name
            pairs.append((f"({chain}, {columns})", ""))
        lines.append(
            f"columns = {side_by_side(pairs or [(repr(('drop', [])), '')], printer, False)}"
        )
        steps = ["columns"]
        for block in _joined([Block.of(each) for each in regrouped.later]):
            own, variables = block.lines(printer, refitted=True)
            lines += own if block.is_whole else [f"# {block.about}"[:96], *own]
            steps += variables
        pipeline = printer.call(make_pipeline, *steps)
        if regrouped.beside:
            blocks = [Block.of(each) for each in regrouped.beside]
            lines += [line for block in blocks for line in block.lines(printer, False)[0]]
            union = printer.call(
                make_union,
                *(block.name for block in blocks),
                pipeline,
                verbose_feature_names_out=False,
            )
            lines.append(f"both = {union}")
            pipeline = printer.call(make_pipeline, "both")
        about = "The steps, not yet fitted. They remove no rows, so they fit in front of any model."
        return function("build_preprocessor()", about, [*lines, f"return {pipeline}{AS_TABLES}"])

    def fitting(self) -> tuple[list[str], dict[str, str]]:
        """Lines that fit the Pipeline on `train`, and an expression for each finished part."""
        parts = ["train", "test"] if self.stage.rows.hold_out else ["train"]
        if not self.run.roles.features:
            return [], {part: self._assembled(part, "") for part in parts}
        fit = f"steps.fit_transform({self._with_target('train')})"
        amends = [
            line
            for each in self.stage.operations
            if each.amend
            for line in each.amend(self.printer)
        ]
        lines, features = ["steps = build_preprocessor()"], {"test": "steps.transform(test)"}
        if amends or self.run.roles.carried:
            lines, fit = [*lines, f"features = {fit}", *amends], "features"
        return lines, {part: self._assembled(part, features.get(part, fit)) for part in parts}

    def _with_target(self, features: str) -> str:
        return f"{features}, train[TARGET]" if self.run.roles.target else features

    def _assembled(self, part: str, features: str) -> str:
        roles, labels = self.run.roles, self.run.fitted_recipe(self.stage).labels
        pieces = [*([f"{part}[KEPT]"] if roles.kept else []), *filter(None, [features])]
        if roles.target:
            coded = f".map({self.printer.constant('LABELS', repr(labels))})" if labels else ""
            pieces.append(f"{part}[TARGET]{coded}")
        return features if pieces == [features] else f"pd.concat([{', '.join(pieces)}], axis=1)"

    def section(self, name: str) -> Section:
        """A step on its own, as it treats the columns that reach it."""
        definitions, use = [], []
        for code in self.removals(name):
            definitions += code.functions
            use += [*code.lines, "features = features.loc[train.index]"]
        operations = [each for each in self.stage.operations if each.step == name]
        for each in operations:
            lines, names = (block := Block.of(each)).lines(self.printer, refitted=False)
            definitions.append("\n".join([f"# {each.operation.about}", *lines]))
            estimator = names[0] if len(names) == 1 else self.printer.call(make_pipeline, *names)
            rows = "train" if name == START else self._with_target("features")
            fitted = f"{estimator}{AS_TABLES}.fit_transform({rows})"
            use.append(f"{'flags' if each.operation.mode == 'beside' else 'features'} = {fitted}")
            if (main := block.main_step) is not None and not block.is_whole:
                use.append(f"{each.name} = {each.name}.transformers_[0][1][{main}]  # As fitted.")
        step = self.run.recipe.step(name) if name != START else None
        types = set(self.run.roles.features.values())
        prose = [*_choices(step, types), *self._outcome(name, operations)] if step else []
        return Section(STAGES[name], "\n\n".join(prose), definitions, use)

    def _outcome(self, name: str, operations: list[FittedOperation]) -> list[str]:
        removed = [removal for step, removal in self.stage.removals if step == name]
        dropped = {column: why for each in operations for column, why in each.dropped.items()}
        rows, columns = dict(self.stage.shapes)[name]
        facts = [
            f"This sets aside {count(len(each.rows), 'row')} ({each.reason})." for each in removed
        ]
        if dropped:
            first, why = next(iter(dropped.items()))
            facts.append(f"It drops {listing(dropped)}; {quote(first)} goes because {why}.")
        facts.append(
            f"The training features are now {count(rows, 'row')} × {count(columns, 'column')}."
        )
        return [" ".join(facts)]


def _joined(blocks: list[Block]) -> list[Block]:
    result: list[Block] = []
    for block in blocks:
        if both := result and result[-1].joined(block):
            result[-1] = both
        else:
            result.append(block)
    return result


def _choices(step: Step, types: set[ColumnType]) -> list[str]:
    """Why the step matters, then each method for these types of column, with when to choose it."""
    chosen: dict[str, list[str]] = {}
    idle = {key for key, kind in step.only_for.items() if kind not in types}
    for value in [step, *(value for key, value in step if key not in idle)]:
        for column, each in value.items() if isinstance(value, dict) else [("", value)]:
            is_used = getattr(each, "method", "") != "none" and hasattr(each, "formula")
            if is_used and (doc := inspect.getdoc(each)):
                title = getattr(each, "title", type(each).__name__.upper())
                chosen.setdefault(f"**{title}**{{}}. {doc}", []).extend([column] if column else [])
    items = [
        "- " + text.replace("{}", f", for {listing(columns)}" if columns else "", 1)
        for text, columns in chosen.items()
    ]
    return [step.purpose, *(["\n".join(items)] if items else [])]
