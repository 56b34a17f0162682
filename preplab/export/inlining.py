"""Copies into a script the parts of `preplab.portable` that it uses, and no others."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import preplab.portable

Import = tuple[str, str]  # A module and what is taken from it, or "" and what follows `import`.


@dataclass(frozen=True)
class Definition:
    source: str
    uses: frozenset[str]


def names_in(tree: ast.AST) -> frozenset[str]:
    """The names that some code reads, less those that its functions bind themselves."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    return frozenset(used - own)


@cache
def _index() -> tuple[dict[str, Definition], dict[str, Import]]:
    definitions, imports = {}, {}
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
                first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                source = "\n".join(lines[first - 1 : node.end_lineno])
                definitions[name] = Definition(source, names_in(node) - {name})
    return definitions, imports


def inline(code: str, imports: dict[str, Import]) -> tuple[str, str]:
    """The import lines and the helper definitions that this code needs."""
    definitions, known = _index()
    known = known | imports
    needed: dict[str, None] = {}

    def visit(names: Iterable[str]) -> None:
        for name in sorted(names):
            if name not in needed:
                visit(definitions[name].uses if name in definitions else [])
                needed[name] = None  # After what it uses, so that base classes come first.

    visit(names_in(ast.parse(code)))
    helpers = "\n\n\n".join(definitions[name].source for name in needed if name in definitions)
    return _import_lines({known[name] for name in needed if name in known}), helpers


def _import_lines(imports: set[Import]) -> str:
    taken = defaultdict(list)
    for module, name in sorted(imports):
        taken[module].append(name)
    if "IterativeImputer" in taken.get("sklearn.impute", []):
        taken["sklearn.experimental"] = ["enable_iterative_imputer  # noqa: F401 (before 1.10)"]
    lines = [(name, f"import {name}") for name in taken.pop("", [])]
    lines += [
        (module, f"from {module} import {', '.join(taken[module])}") for module in sorted(taken)
    ]
    standard = [line for module, line in lines if module.split(".")[0] in sys.stdlib_module_names]
    others = [line for _, line in lines if line not in standard]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)
