"""Laying out source as people do."""

import ast
from collections.abc import Iterable
from functools import lru_cache

WIDTH = 100


@lru_cache(maxsize=256)
def tidy(code: str) -> str:
    import black  # Slow to import, and only exports need it.

    return black.format_str(code, mode=black.Mode(line_length=WIDTH)).strip()


def assignment(name: str, code: str) -> str:
    """A long list of plain values fills its lines, where black would give each value its own."""
    line, value = f"{name} = {code}", ast.parse(code, mode="eval").body
    items = value.elts if isinstance(value, ast.List) else []
    if len(line) <= WIDTH or not items or not all(isinstance(i, ast.Constant) for i in items):
        return tidy(line)
    lines = ["   "]
    for item in map(ast.unparse, items):
        item = f'"{item[1:-1]}"' if item.startswith("'") and '"' not in item else item
        if len(lines[-1]) + len(item) > WIDTH - 2 and lines[-1].strip():
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([f"{name} = [", *lines, "]"])


def function(signature: str, docstring: str, lines: Iterable[str]) -> str:
    body = "\n".join([*([f'"""{docstring}"""'] if docstring else []), *lines])
    return f"def {signature}:\n    " + body.replace("\n", "\n    ")


def commented(items: Iterable[tuple[str, str]]) -> str:
    """Arguments, each with its comment if it has one: beside it where that fits, else above."""
    pairs = list(items)
    if not any(comment for _, comment in pairs):
        return ", ".join(item for item, _ in pairs)
    lines = []
    for item, comment in pairs:
        if not comment:
            lines.append(f"{item},")
        elif len(item) + len(comment) + len("        ,  # ") <= WIDTH:
            lines.append(f"{item},  # {comment}")
        else:
            lines += [f"# {comment}", f"{item},"]
    return "\n".join(["", *lines, ""])


def raw(text: str) -> str:
    """A string's source, without doubled backslashes where that is possible."""
    is_plain = text.isprintable() and '"' not in text and not text.endswith("\\")
    return f'r"{text}"' if is_plain and "\\" in text else repr(text)
