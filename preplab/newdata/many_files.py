"""`apply` for many files: one output file, or a folder of Parquet parts."""

import copy
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import pandas as pd

from preplab.export.tables import WRITERS
from preplab.newdata.transformer import NewDataTransformer, Plan
from preplab.reading.formats import Parquet
from preplab.reading.options import Note
from preplab.reading.source import Source
from preplab.runtime.errors import PrepError
from preplab.runtime.files import staged
from preplab.runtime.words import quote
from preplab.stats.drift import Baseline, Drift


@dataclass(frozen=True)
class NewDataResult:
    """`head` has the first output rows, if the output is one file."""

    drift: Drift
    baselines: dict[str, Baseline]
    notes: list[Note]
    head: pd.DataFrame

    @cached_property
    def changes(self) -> pd.DataFrame:
        return self.drift.table(self.baselines)

    @property
    def remarks(self) -> list[str]:
        return self.drift.remarks(self.baselines)


def list_files(paths: Sequence[Path]) -> list[Path]:
    """Files as given, and the visible files of each folder in name order."""
    files = []
    for path in paths:
        inside = sorted(path.rglob("*")) if path.is_dir() else []
        visible = [
            f
            for f in inside
            if not any(p.startswith((".", "_", "~$")) for p in f.relative_to(path).parts)
        ]
        found = [file for file in visible if file.is_file()] if path.is_dir() else [path]
        if not found:
            raise PrepError(f"The folder {quote(path, 200)} holds no files.")
        files += found
    return files


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except PrepError as error:
        raise PrepError(f"{quote(name)}: {error}") from None


def plan_files(transformer: NewDataTransformer, sources: Sequence[Source]) -> list[Plan]:
    """Plans whose outputs all have the same columns and types."""
    plans = []
    for source in sources:
        with _naming(source.name):
            plans.append(transformer.plan(source))
    present = [
        name for name in transformer.model.roles.carried if any(name in p.columns for p in plans)
    ]
    as_text = [
        name
        for name in present
        if any(name in plan.columns and plan.columns[name].type == "text" for plan in plans)
    ]
    trained = {name: replace(transformer.trained[name], notes=()) for name in present}
    return [replace(plan, columns=trained | plan.columns).with_text(as_text) for plan in plans]


def _blocks(transformer: NewDataTransformer, plan: Plan, drift: Drift) -> Iterator[pd.DataFrame]:
    with _naming(plan.name):
        yield from transformer.blocks(plan, drift)


def split_into_tasks(plan: Plan) -> list[Plan]:
    """A task for the file, or for each of its row groups if it is Parquet."""
    if not isinstance(whole := plan.layout.format, Parquet):
        return [plan]
    tasks = []
    for group in whole.groups:
        part = copy.copy(whole)
        part.groups = [group]
        tasks.append(replace(plan, layout=replace(plan.layout, format=part)))
    return tasks


def write_part(plan: Plan, path: Path, transformer: NewDataTransformer) -> Drift:
    """One task. It may run twice, if its first worker dies, so the part appears in one move."""
    drift, draft = Drift(), path.with_name(f".{uuid.uuid4().hex}")
    WRITERS["parquet"](_blocks(transformer, plan, drift), draft)
    draft.replace(path)
    return drift


def apply_to_files(
    transformer: NewDataTransformer,
    sources: Sequence[Source],
    out: Path,
    scheduler: str | None = None,
) -> NewDataResult:
    form = out.suffix.lower().removeprefix(".")
    to_folder = bool(scheduler) or out.is_dir() or not form
    if to_folder and out.exists() and (out.is_file() or any(out.iterdir())):
        raise PrepError(f"{quote(out, 200)} is in use. Name a new or empty folder for the parts.")
    if (to_folder and form in ("csv", "xlsx")) or (not to_folder and form not in WRITERS):
        raise PrepError(
            f"Cannot write {quote(out.name)}. Name a .csv, .parquet or .xlsx file, or a folder. "
            "With `--scheduler` it must be a folder."
        )
    plans, drift, head = plan_files(transformer, sources), Drift(), pd.DataFrame()
    with staged(out) as draft:
        if to_folder:
            for part in _write_folder(transformer, plans, draft, scheduler):
                drift.add(part)
        else:
            blocks = chain.from_iterable(_blocks(transformer, plan, drift) for plan in plans)
            first = next(blocks)
            head = first.head(100).copy()
            WRITERS[form](chain([first], blocks), draft)
    notes = list(dict.fromkeys(note for plan in plans for note in plan.notes))
    return NewDataResult(drift, transformer.baselines, notes, head)


def _write_folder(
    transformer: NewDataTransformer, plans: list[Plan], folder: Path, scheduler: str | None
) -> list[Drift]:
    folder.mkdir()
    tasks = [task for plan in plans for task in split_into_tasks(plan)]
    paths = [folder / f"part-{place:06}.parquet" for place in range(len(tasks))]
    if not scheduler:
        return [
            write_part(task, path, transformer) for task, path in zip(tasks, paths, strict=True)
        ]
    from preplab.newdata.cluster import map_on_cluster

    drifts = map_on_cluster(scheduler, write_part, tasks, paths, transformer=transformer)
    for abandoned in folder.glob(".*"):
        abandoned.unlink()
    return drifts
