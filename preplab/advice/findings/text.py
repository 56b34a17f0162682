"""Prose that no model sees."""

from collections.abc import Iterator

from preplab.advice.findings.finding import Finding, setting
from preplab.advice.quick import standardised
from preplab.advice.training import Training
from preplab.advice.trials import Effect, Trials
from preplab.runtime.words import listing
from preplab.steps.text_encoders import Tfidf, is_prose

MOST_TRIED, MOST_LETTERS = 4, 1000


def _unused_text(data: Training) -> Iterator[Finding]:
    run, rows = data.run, data.sample.index[:500]
    names = [
        name
        for name in run.roles.kept
        if run.table.columns[name].type == "text"
        and not run.recipe.column(name).role
        and is_prose(cells := run.table.frame[name].loc[rows])
        and cells.str.contains(r"\w\w").any()
    ]
    if not names:
        return
    is_all = not run.roles.features
    if not (trials := data.trials):
        yield _finding(names, None, is_all)
        return
    effects = {name: _tried(data, trials, name) for name in names[:MOST_TRIED]}
    best = max(effects, key=lambda name: effects[name].gain.mean)
    for name, effect in effects.items():
        is_needed = effect.helps or (is_all and name == best)
        if is_needed or not effect.harms:
            yield _finding([name], effect, is_needed)


def _tried(data: Training, trials: Trials, name: str) -> Effect:
    texts = trials.column(name).str.slice(0, MOST_LETTERS).to_frame()
    if not texts[name].str.contains(r"\w\w").any():
        return trials.effect({})
    encoder = Tfidf(pieces="words").estimator(data.input(texts))
    return trials.effect({name: standardised(encoder.fit_transform(texts))})


def _finding(names: list[str], effect: Effect | None, is_needed: bool) -> Finding:
    return Finding(
        "Unused text",
        "worth fixing" if is_needed else "minor",
        "encode",
        f"{listing(names)}: free text, which is carried along but reaches no model.",
        "Use the text",
        setting(names, "role", "feature"),
        sure=is_needed,
        columns=names,
    ).showing(effect)


CHECKS = [_unused_text]
