"""The places of a survey's answers, from `Strongly disagree` or `Not at all useful` upwards."""

import re
from collections.abc import Sequence

# fmt: off
STRENGTHS = {
    "not at all": -3, "not very": -2, "not so": -2, "not too": -2, "not that": -2, "not": -2.5,
    "slightly": 1, "a little": 1, "a bit": 1, "somewhat": 2, "tend to": 2, "partly": 2,
    "moderately": 3, "fairly": 3, "rather": 3, "mostly": 3, "quite": 3.5, "": 4, "very": 5,
    "much": 5, "highly": 5, "strongly": 5, "extremely": 6, "completely": 6, "totally": 6,
    "definitely": 6, "very strongly": 6,
}
OPPOSITES = {
    "good": "bad poor", "better": "worse", "easy": "difficult hard", "positive": "negative",
    "support": "oppose", "favor": "oppose", "favour": "oppose", "high": "low", "higher": "lower",
    "more": "less", "true": "false", "happy": "sad", "strong": "weak", "yes": "no",
}
# fmt: on
MIDDLE = re.compile(
    r"neither\b.*|neutral\b.*|undecided|indifferent|average|fair|ok|(?:about )?(?:the )?same"
)
STRENGTH = "|".join(sorted(filter(None, STRENGTHS), key=len, reverse=True))
ANSWER = re.compile(rf"(?:({STRENGTH}) )?(.+?)(?: ({STRENGTH}))?")


def answer_places(answers: Sequence[str]) -> list[tuple[float, ...]] | None:
    """For degrees of one word, or of a word and its opposite. The answers are in lower case."""
    parts = {
        answer: (found[1] or found[3] or "", found[2])
        for answer in answers
        if not MIDDLE.fullmatch(answer) and (found := ANSWER.fullmatch(answer))
    }
    words = {word for _, word in parts.values()}
    lesser = {word for word in words if any(_is_opposite(word, other) for other in words)}
    if len(answers) < 3 or len(words - lesser - {"at all"}) != 1:
        return None

    def place(answer: str) -> tuple[float, ...]:
        if answer not in parts:
            return (0,)
        strength, word = parts[answer]
        degree = STRENGTHS["not at all" if word == "at all" else strength]
        return (-degree if word in lesser else degree,)

    places = list(map(place, answers))
    return places if len(set(places)) == len(places) else None


def _is_opposite(lesser: str, word: str) -> bool:
    negated = [prefix + word for prefix in ("un", "dis", "in", "im", "ir")]
    return lesser in [*negated, *OPPOSITES.get(word, "").split()]
