"""The source files that a module of kernels is compiled from."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parents[2]


@cache
def sources_of(module: str) -> dict[str, Path]:
    """The module's file and all that it imports from this package, directly or not."""
    found: dict[str, Path] = {}
    unseen = [module]
    while unseen:
        name = unseen.pop()
        path = _source_file(name)
        if path and name not in found:
            found[name] = path
            unseen += _imports_of(name, path)
    return found


@cache
def _source_file(module: str) -> Path | None:
    if module.partition(".")[0] != "outflank":
        return None
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports_of(module: str, path: Path) -> list[str]:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return list(imported_names(ast.parse(path.read_bytes()), package))


def imported_names(node: ast.AST, package: str) -> Iterator[str]:
    """The names that may be modules. An import inside a function is left out, because no kernel can see it."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parent = resolve_name("." * node.level + (node.module or ""), package)
        yield parent
        yield from (f"{parent}.{alias.name}" for alias in node.names if alias.name.islower())
    elif not isinstance(node, ast.FunctionDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from imported_names(child, package)
