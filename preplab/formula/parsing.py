"""From a formula's text to a tree whose nodes know their place in it."""

import ast
import re
from dataclasses import dataclass

from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote

MOST_CHARACTERS, MOST_DEPTH = 20_000, 100
TOO_MANY_PARTS = "The formula has too many parts. Make a column of some of them first."
KEYWORDS = {"and", "or", "not", "in"}
TOKEN = re.compile(
    r"""(?P<quoted>`(?:[^`]|``)*`)
    |(?P<text>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!\w))
    |(?P<name>\w+)
    |(?P<space>\s+)
    |(?P<sign>[-+*/%<>=!()\[\]{},:])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
HINTS = {
    "&": "Write `and`.",
    "|": "Write `or`.",
    "~": "Write `not`.",
    "^": "Write `**` for a power.",
    ".": "Put backticks round a name that has a point or a space in it.",
    **dict.fromkeys("`'\"", "It is never closed."),
}


class FormulaError(PrepError):
    """The cause, and from where to where in the formula it lies."""

    def __init__(self, cause: str, start: int = 0, end: int = 0) -> None:
        super().__init__(cause, start, end)
        self.cause, self.start, self.end = cause, start, end

    def __str__(self) -> str:
        return self.cause


@dataclass(frozen=True)
class Token:
    """A `name` or a `text`, without its quotation marks."""

    kind: str
    value: str
    start: int
    end: int


@dataclass(frozen=True)
class Parsed:
    """The tree is of a stand-in, in which each name and text is a filler of the same length.

    So Python's parser sees none of the user's words, and keeps no name for itself.
    """

    tree: ast.expr
    tokens: dict[int, Token]

    def token(self, node: ast.expr) -> Token | None:
        """The name or text that a node stands for, if it is one."""
        is_filler = isinstance(node, ast.Name) or (
            isinstance(node, ast.Constant) and isinstance(node.value, str)
        )
        if not is_filler:
            return None
        token = self.tokens.get(node.col_offset - 1)
        if token is None or token.end != (node.end_col_offset or 0) - 1:
            raise fault_at(node, "Something is missing between these two, such as `+` or a comma.")
        return token


def fault_at(node: ast.expr, cause: str) -> FormulaError:
    return FormulaError(cause, node.col_offset - 1, (node.end_col_offset or 0) - 1)


def tokens_of(formula: str) -> list[Token]:
    """The names and texts."""
    tokens = []
    for found in TOKEN.finditer(formula):
        word, kind = found[0], found.lastgroup
        if kind == "quoted":
            tokens.append(Token("name", word[1:-1].replace("``", "`"), *found.span()))
        elif kind == "text":  # Other backslashes stay, since patterns are full of them.
            tokens.append(Token("text", re.sub(r"\\([\\'\"])", r"\1", word[1:-1]), *found.span()))
        elif kind == "name" and word not in KEYWORDS:
            tokens.append(Token("name", word, *found.span()))
    return tokens


def _stand_in(found: re.Match) -> str:
    word, kind = found[0], found.lastgroup
    if kind == "other":
        raise FormulaError(
            f"{quote(word)} has no meaning here. {HINTS.get(word, '')}".strip(), *found.span()
        )
    if kind in ("quoted", "text"):
        return f"'{'_' * (len(word) - 2)}'"
    if kind == "name" and word not in KEYWORDS:
        return "_" * len(word)
    return " " * len(word) if kind == "space" else word


def parse(formula: str) -> Parsed:
    if not formula.strip():
        raise FormulaError("The formula is empty.")
    if len(formula) > MOST_CHARACTERS:
        raise FormulaError(f"A formula may have {MOST_CHARACTERS:,} characters.")
    stand_in = TOKEN.sub(_stand_in, formula)
    _check_brackets(stand_in)
    try:
        tree = ast.parse(f"({stand_in})", mode="eval").body
    except SyntaxError as error:
        place = max(0, min(len(formula.rstrip()) - 1, (error.offset or 1) - 2))
        has_lone_equals = re.search(r"(?<![<>=!])=(?!=)", stand_in)
        hint = "To compare, write `==`." if has_lone_equals else "Check the signs and commas here."
        raise FormulaError(
            f"The formula is incomplete or has a sign too many. {hint}", place, place + 1
        ) from None
    except RecursionError, MemoryError:
        tree = None
    if tree is None or _depth(tree) > MOST_DEPTH:
        raise FormulaError(TOO_MANY_PARTS)
    return Parsed(tree, {token.start: token for token in tokens_of(formula)})


def _check_brackets(stand_in: str) -> None:
    opened: list[re.Match] = []
    for bracket in re.finditer(r"[()\[\]{}]", stand_in):
        if bracket[0] in "([{":
            opened.append(bracket)
        elif not opened or opened.pop()[0] + bracket[0] not in ("()", "[]", "{}"):
            raise FormulaError("This bracket closes none of its kind.", *bracket.span())
    if opened:
        raise FormulaError("This bracket is never closed.", *opened[-1].span())


def _depth(tree: ast.AST) -> int:
    level, depth = [tree], 0
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth
