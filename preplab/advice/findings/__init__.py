"""Faults in a table, each with its evidence and the edit that mends it. One module a subject."""

from typing import get_args

from preplab.advice.findings import columns, gaps, leaks, levels, orders, rows, splits, target, text
from preplab.advice.findings.finding import Finding, Severity
from preplab.advice.training import Training
from preplab.engine.ledger import dropped_by_steps
from preplab.engine.run import Run
from preplab.engine.stage import Stage
from preplab.runtime.progress import report

SUBJECTS = (leaks, splits, gaps, levels, rows, target, text, orders, columns)
CHECKS = [check for subject in SUBJECTS for check in subject.CHECKS]


def _of_the_table(run: Run) -> list[Finding]:
    def check() -> list[Finding]:
        data = Training(run)
        found: list[Finding] = []
        for place, each in enumerate(CHECKS):
            report("Checking the table", place / len(CHECKS))
            found += each(data)
        return sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))

    return run.start.remember("findings", check)


def findings(run: Run, after: Stage | None = None) -> list[Finding]:
    """What the recipe has not mended yet, the most serious first.

    With `after`, none is about a column that the steps up to that stage have dropped.
    """

    def unmended(checked: Run) -> list[Finding]:
        return [each for each in _of_the_table(checked) if not each.mended(run.recipe)]

    found = unmended(run)
    gone = set(dropped_by_steps(run, after)) if found and after else set()
    if not any(gone.intersection(each.columns) for each in found):
        return found
    # Checked anew, since a finding's figures and fix may cover other columns too.
    roles = {("columns", name, "role"): "drop" for name in sorted(gone)}
    return unmended(run.with_recipe(run.recipe.without_steps().edit(roles)))


def by_column(found: list[Finding]) -> dict[str, list[Finding]]:
    concerning: dict[str, list[Finding]] = {}
    for finding in found:
        for name in finding.columns:
            concerning.setdefault(name, []).append(finding)
    return concerning
