"""An evaluation in plain sentences, for the page and the report."""

from preplab.advice.evaluate import WHOLE, Evaluation, score_text
from preplab.advice.mistakes import AmountMistakes, ClassMistakes, Mistakes, percent
from preplab.advice.rare_class import RareClass
from preplab.advice.reliance import Reliance
from preplab.advice.scoring import MODELS, UNCLEAR, Estimate
from preplab.runtime.words import count, join, listing, number, quote

NAMES = {name: title.lower() for name, title in MODELS.items()} | {"linear": "the linear model"}
BY_CHANCE = {"R²": 0.0, "AUC": 0.5}


def _with_verdict(gains: dict[str, Estimate], verdict: str) -> list[str]:
    return [name for name, gain in gains.items() if gain.verdict == verdict]


def _named(models: list[str]) -> str:
    return "all three models" if len(models) == len(MODELS) else join(NAMES[m] for m in models)


def did_it_help(found: Evaluation) -> str:
    gains = found.gains[WHOLE]
    helped, hurt, unclear = (_with_verdict(gains, each) for each in ("helps", "hurts", UNCLEAR))
    if not helped and not hurt:
        return (
            f"**The recipe makes {UNCLEAR}.** No model scores clearly better or worse with it "
            "than with the least preparation that it needs."
        )
    if helped and hurt:
        lead = f"The recipe helps {_named(helped)}, but hurts {_named(hurt)}."
    elif helped:
        lead = f"Yes, the recipe helps {_named(helped)}."
    else:
        lead = f"No, the recipe hurts {_named(hurt)}."
    clear = [*helped, *hurt]
    moves = join(
        f"from {score_text(found.baseline[name].mean)} to {score_text(found.recipe[name].mean)}"
        + (f" for {NAMES[name]}" if len(clear) > 1 else "")
        for name in clear
    )
    rest = f" It makes {UNCLEAR} to {_named(unclear)}." if unclear else ""
    return f"**{lead}** {found.metric} goes {moves}.{rest}"


def how_good(found: Evaluation) -> str:
    best = found.recipe[found.best]
    is_sure = best.mean - best.margin > BY_CHANCE[found.metric]
    doubt = "" if is_sure else f" Its {found.metric} is not clearly better than guessing."
    error = _error(found.mistakes[found.best])
    text = f"Of the three, {NAMES[found.best]} scores best. It {error}{doubt}"
    if not (rare := found.rare):
        return text
    recall = percent(rare.plain[found.best].caught / rare.cases)
    return f"{text} It catches **{recall}** of the rare class {quote(rare.name, 40)}."


def on_test_rows(mistakes: Mistakes) -> str:
    return f"On the test rows, {NAMES[mistakes.model]} {_error(mistakes)}"


def _error(mistakes: Mistakes) -> str:
    if isinstance(mistakes, ClassMistakes):
        return (
            f"gets **{percent(mistakes.accuracy)}** of rows right, against "
            f"{percent(mistakes.guessing_accuracy)} for always guessing the commonest class."
        )
    return (
        f"misses {quote(mistakes.units.name, 40)} by **{number(mistakes.average_error)}** on "
        f"average, against {number(mistakes.guessing_error)} for always guessing the median. Half "
        f"of its predictions are within {mistakes.median_error}.{_units_note(mistakes)}"
    )


def _units_note(mistakes: AmountMistakes) -> str:
    units = mistakes.units
    if not units.formula:
        return ""
    made = f" The target is {quote(units.formula, 60)}"
    if units.function:
        return f"{made}: R² is of that, and errors are turned back into {quote(units.name, 40)}."
    return f"{made}, and errors are in the units of that."


def each_step(found: Evaluation) -> str:
    sentences, idle = [], []
    for step, gains in found.step_gains.items():
        effects = [
            f"{verdict} {_named(models)}"
            for verdict in ("helps", "hurts")
            if (models := _with_verdict(gains, verdict))
        ]
        if effects:
            sentences.append(f"**{step}** {', but '.join(effects)}.")
        else:
            idle.append(f"**{step}**")
    if idle:
        sentences.append(f"{join(idle, 9)} {'makes' if len(idle) == 1 else 'make'} {UNCLEAR}.")
    if found.needed:
        needed = join((f"**{step}**" for step in found.needed), 9)
        sentences.append(f"The models cannot run without {needed}.")
    return " ".join(sentences) or "No step is on."


def rare_class(rare: RareClass, model: str) -> str:
    """About this model, or the linear one if it takes no weights."""
    if model not in rare.weighted:
        model = "linear"
    plain, weighted = rare.plain[model], rare.weighted[model]
    return (
        f"The class is {quote(rare.name, 40)} in {rare.cases:,} of the {rare.rows:,} scored rows "
        f"({percent(rare.cases / rare.rows)}). Of those, {NAMES[model]} catches "
        f"**{plain.caught:,}**, with "
        f"{count(plain.false_alarms, 'false alarm')}. With class weights it catches "
        f"**{weighted.caught:,}**, with {count(weighted.false_alarms, 'false alarm')}."
    )


def leans_on(found: Reliance) -> str:
    model, losses = NAMES[found.model].capitalize(), found.leaned_on
    if losses.empty:
        return f"{model} leans on no single column: it scores as well with any one shuffled."
    leading = losses[losses >= losses.iloc[0] / 10].head(3)
    return (
        f"{model} leans most on {listing(leading.index)}. With {quote(losses.index[0])} shuffled, "
        f"its {found.metric} falls by **{score_text(losses.iloc[0])}**."
    )


def worst_rows(mistakes: Mistakes) -> str:
    model, listed = NAMES[mistakes.model], len(mistakes.worst)
    rows = count(len(mistakes.rows), "row")
    if isinstance(mistakes, AmountMistakes):
        return (
            f"{model.capitalize()} is furthest off on these {listed} of {rows}. They make up "
            f"**{mistakes.worst_share:.0%}** of its squared error, which R² rests on."
            f"{_units_note(mistakes)}"
        )
    if not listed:
        return f"{model.capitalize()} gets all {rows} right."
    return (
        f"{model.capitalize()} gets **{len(mistakes.wrong):,}** of {rows} wrong. Its most "
        "confident mistakes come first."
    )
