"""Finds the pieces of `preplab.portable` and the imports that some code uses, and no others."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import preplab.portable

Import = tuple[str, str]  # A module and what is taken from it, or "" and what follows `import`.
STANDARD_IMPORTS: dict[str, Import] = {
    "partial": ("functools", "partial"),
    "px": ("", "plotly.express as px"),
    "pq": ("", "pyarrow.parquet as pq"),
    **{name: ("", name) for name in ("argparse", "zipfile")},
}


@dataclass(frozen=True)
class Definition:
    source: str
    uses: frozenset[str]


def free_names(code: str) -> frozenset[str]:
    """The names that some code reads, less those that it binds itself."""
    read: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
    return frozenset(read - bound)


def _without_annotations(lines: list[str], definition: ast.stmt) -> str:
    """A definition's source, with each signature on one line and its annotations gone."""
    own = lines[: definition.end_lineno]
    functions = [node for node in ast.walk(definition) if isinstance(node, ast.FunctionDef)]
    for function in sorted(functions, key=lambda node: -node.lineno):
        assert function.returns and function.returns.end_lineno
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        signature = f"{' ' * function.col_offset}def {function.name}({ast.unparse(function.args)}):"
        own[function.lineno - 1 : function.returns.end_lineno] = [signature]
    return "\n".join(own[definition.lineno - 1 :])


@cache
def _index() -> tuple[dict[str, Definition], dict[str, Import]]:
    definitions, imports = {}, dict(STANDARD_IMPORTS)
    for path in sorted(Path(preplab.portable.__file__).parent.glob("*.py")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for node in ast.parse("\n".join(lines)).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", "")
                for alias in node.names:
                    if not module.startswith("preplab"):
                        imports[alias.asname or alias.name] = (module, ast.unparse(alias))
            elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
                name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else node.name
                source = _without_annotations(lines, node)
                definitions[name] = Definition(source, free_names(source) - {name})
    return definitions, imports


def needs_of(code: str, imports: Mapping[str, Import]) -> tuple[set[Import], dict[str, str]]:
    """The imports and the definitions that this code needs, each after those that it uses."""
    definitions, known = _index()
    known = {**known, **imports}
    needed: dict[str, None] = {}

    def visit(names: Iterable[str]) -> None:
        for name in sorted(names, key=lambda name: (code.find(name), name)):
            if name not in needed:
                visit(definitions[name].uses if name in definitions else [])
                needed[name] = None

    visit(free_names(code))
    sources = {name: definitions[name].source for name in needed if name in definitions}
    return {known[name] for name in needed if name in known}, sources


def import_lines(imports: Iterable[Import]) -> str:
    taken = defaultdict(list)
    for module, name in sorted(imports):
        taken[module].append(name)
    lines = [(name, f"import {name}") for name in taken.pop("", [])]
    lines += [
        (module, f"from {module} import {', '.join(taken[module])}") for module in sorted(taken)
    ]
    standard = [line for module, line in lines if module.split(".")[0] in sys.stdlib_module_names]
    others = [line for _, line in lines if line not in standard]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)
