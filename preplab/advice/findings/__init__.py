"""Faults in a table, each with its evidence and the edit that mends it. One module a subject."""

from typing import get_args

from preplab.advice.findings import columns, gaps, leaks, levels, orders, rows, splits, target, text
from preplab.advice.findings.finding import Finding, Severity
from preplab.advice.training import Training
from preplab.engine.run import Run
from preplab.runtime.progress import report

SUBJECTS = (leaks, splits, gaps, levels, rows, target, text, orders, columns)
CHECKS = [check for subject in SUBJECTS for check in subject.CHECKS]


def findings(run: Run) -> list[Finding]:
    """What the recipe has not mended yet, the most serious first."""

    def check() -> list[Finding]:
        data = Training(run)
        found: list[Finding] = []
        for place, each in enumerate(CHECKS):
            report("Checking the table", place / len(CHECKS))
            found += each(data)
        return sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))

    return [
        found for found in run.start.remember("findings", check) if not found.mended(run.recipe)
    ]


def by_column(found: list[Finding]) -> dict[str, list[Finding]]:
    concerning: dict[str, list[Finding]] = {}
    for finding in found:
        for name in finding.columns:
            concerning.setdefault(name, []).append(finding)
    return concerning
