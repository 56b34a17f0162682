"""`apply` for many files: one output file, or a folder of Parquet parts."""

import copy
import shutil
import uuid
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from preplab.export.tables import WRITERS
from preplab.newdata.plan import Plan, Seen
from preplab.newdata.transformer import NewDataTransformer
from preplab.reading.formats import Parquet
from preplab.reading.options import Note, ReadOptions
from preplab.reading.source import Source
from preplab.runtime.errors import PrepError
from preplab.runtime.files import is_vacant, staged, swap_files
from preplab.runtime.words import listing, quote
from preplab.stats.drift import Baseline, Drift

DETECT = ReadOptions()
PREVIEW_ROWS = 100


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
        raise type(error)(f"{quote(name)}: {error}") from None


def _agreeing(transformer: NewDataTransformer, plans: list[Plan]) -> list[Plan]:
    """Plans whose outputs all have the same columns and types."""
    trained = {
        name: replace(transformer.trained[name].column, notes=())
        for name in transformer.optional
        if any(name in plan.names for plan in plans)
    }
    plans = [replace(plan, columns=trained | plan.columns) for plan in plans]
    as_text = [
        name
        for name, column in trained.items()
        if any(plan.columns[name].type != column.type for plan in plans)
    ]
    return [plan.with_text(as_text) for plan in plans]


def _blocks(transformer: NewDataTransformer, plan: Plan, seen: Seen) -> Iterator[pd.DataFrame]:
    with _naming(plan.name):
        yield from transformer.blocks(plan, seen)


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


def write_part(plan: Plan, path: Path, transformer: NewDataTransformer) -> Seen:
    """One task. It may run twice, if its first worker dies, so the part appears in one move."""
    seen, draft = Seen(), path.with_name(f".{uuid.uuid4().hex}")
    WRITERS["parquet"](_blocks(transformer, plan, seen), draft)
    draft.replace(path)
    return seen


def apply_to_files(
    transformer: NewDataTransformer,
    sources: Sequence[Source],
    out: Path,
    scheduler: str | None = None,
    options: ReadOptions = DETECT,
) -> NewDataResult:
    """Plans come from each file's first rows. If later ones overturn them, all is written again.

    So the result is that of judging every row first, and most files are read only once.
    """
    form, plans, head = _form_of(out, scheduler), [], pd.DataFrame()
    for source in sources:
        with _naming(source.name):
            plans.append(transformer.plan(source, options))
    plans = _agreeing(transformer, plans)
    with staged(out, swap_files) as draft:
        while True:
            if form:
                seen, head = _write_file(transformer, plans, draft, form)
            else:
                seen = _write_folder(transformer, plans, draft, scheduler)
            revised = list(map(transformer.revised, plans, seen, strict=True))
            used, plans = plans, _agreeing(transformer, revised)
            if all(map(Plan.reads_like, used, plans, strict=True)):
                break
        drift = Drift()
        for plan, found in zip(plans, seen, strict=True):
            with _naming(plan.name):
                transformer.check(plan, found)
            drift.add(found.drift)
    return NewDataResult(drift, transformer.baselines, _notes(plans, seen), head)


def _form_of(out: Path, scheduler: str | None) -> str | None:
    """The output file's format, or None for a folder of parts."""
    form = out.suffix.lower().removeprefix(".")
    to_folder = bool(scheduler) or out.is_dir() or not form
    if to_folder and not is_vacant(out):
        raise PrepError(f"{quote(out, 200)} is in use. Name a new or empty folder for the parts.")
    if (to_folder and form in ("csv", "xlsx")) or (not to_folder and form not in WRITERS):
        raise PrepError(
            f"Cannot write {quote(out.name)}. Name a .csv, .parquet or .xlsx file, or a folder. "
            "With `--scheduler` it must be a folder."
        )
    return None if to_folder else form


def _notes(plans: list[Plan], seen: list[Seen]) -> list[Note]:
    """Among several files, each note names those that it is about."""
    files = defaultdict(list)
    for plan, found in zip(plans, seen, strict=True):
        for note in [*found.notes, *plan.notes]:
            files[note].append(plan.name)
    if len(plans) == 1:
        return list(files)
    return [Note(f"{listing(names, 3)}: {note.text}", note.doubt) for note, names in files.items()]


def _write_file(
    transformer: NewDataTransformer, plans: list[Plan], path: Path, form: str
) -> tuple[list[Seen], pd.DataFrame]:
    seen, top = [Seen() for _ in plans], list[pd.DataFrame]()

    def blocks() -> Generator[pd.DataFrame]:
        for plan, found in zip(plans, seen, strict=True):
            for block in _blocks(transformer, plan, found):
                if wanted := PREVIEW_ROWS - sum(map(len, top)):
                    top.append(block.head(wanted).copy())
                yield block

    with closing(blocks()) as rows:
        WRITERS[form](rows, path)
    return seen, pd.concat(top, ignore_index=True)


def _write_folder(
    transformer: NewDataTransformer, plans: list[Plan], folder: Path, scheduler: str | None
) -> list[Seen]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    by_file = list(map(split_into_tasks, plans))
    tasks = list(chain.from_iterable(by_file))
    paths = [folder / f"part-{place:06}.parquet" for place in range(len(tasks))]
    if scheduler:
        from preplab.newdata.cluster import map_on_cluster

        parts = iter(map_on_cluster(scheduler, write_part, tasks, paths, transformer=transformer))
    else:
        parts = map(partial(write_part, transformer=transformer), tasks, paths, strict=True)
    seen = [Seen() for _ in plans]
    for found, own in zip(seen, by_file, strict=True):
        for part in islice(parts, len(own)):
            found.add(part)
    for abandoned in folder.glob(".*"):
        abandoned.unlink()
    return seen
