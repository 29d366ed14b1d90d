"""The package files that a script or module uses, from its import graph, and a digest of their logic."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from tagscout.storage.files import list_visible_files
from tagscout.storage.hashing import hash_file, hash_text

PACKAGE_DIRECTORY = Path(__file__).parents[1]


@dataclass(frozen=True)
class ModuleSummary:
    # Of the syntax tree without docstrings, so comments and formatting do not change it.
    digest: str
    # Dotted names, which may end in an attribute of a module, each with whether the import is `lazy`.
    imports: list[tuple[str, bool]]
    data_files: list[Path]


def list_used_files(path: Path) -> list[Path]:
    """Return the package's modules that the module at `path` imports, directly or not, and their data files."""
    modules: set[Path] = set()
    visited = set()
    stack = [(path, True)]
    while stack:
        module, follow_lazy = entry = stack.pop()
        if entry not in visited:
            visited.add(entry)
            modules.add(module)
            for name, is_lazy in _summarize_module(module).imports:
                if follow_lazy or not is_lazy:
                    stack += _resolve_import(name)
    data_files = {file for module in modules for file in _summarize_module(module).data_files}
    return sorted(modules - {path} | data_files)


def hash_code(path: Path) -> str:
    """Return a digest of the logic of the module at `path` and of the package files that it uses."""
    digests = [
        _summarize_module(file).digest
        if file.suffix == ".py"
        else f"{file.relative_to(PACKAGE_DIRECTORY).as_posix()} {hash_file(file)}"
        for file in (path, *list_used_files(path))
    ]
    return hash_text("\n".join(sorted(digests)))


@cache
def _resolve_import(name: str) -> list[tuple[Path, bool]]:
    """Return the modules that importing `name` executes, each with whether its lazy imports can be reached.

    A parent package is executed too, but its lazy re-exports are not loaded.
    """
    top_level, *parts = name.split(".")
    if top_level != PACKAGE_DIRECTORY.name:
        return []
    stems = [PACKAGE_DIRECTORY.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)]
    modules = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()]
    return [(module, module == modules[-1]) for module in modules]


def _summarize_module(path: Path) -> ModuleSummary:
    return _summarize_source(path, path.read_bytes())


@cache
def _summarize_source(path: Path, source: bytes) -> ModuleSummary:
    tree = ast.parse(source, path)
    imports, data_files = [], []
    for node in _iter_runtime_statements(tree):
        match node:
            case ast.Import(names=aliases):
                imports += [(alias.name, bool(node.is_lazy)) for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases, level=level):
                package = ".".join(path.relative_to(PACKAGE_DIRECTORY.parent).parts[:-1]) if level else None
                parent = resolve_name("." * level + (module or ""), package)
                imports += [(f"{parent}.{alias.name}", bool(node.is_lazy)) for alias in aliases]
            case ast.Assign(value=value) if b"__file__" in source:
                data_files += _find_data_files(path, value)
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                if ast.get_docstring(node, clean=False) is not None:
                    del node.body[0]
    return ModuleSummary(hash_text(ast.dump(tree)), imports, data_files)


def _iter_runtime_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield `node` and the statements in it, except those under `if TYPE_CHECKING`."""
    yield node
    is_type_checking = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for field in ("orelse",) if is_type_checking else ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _iter_runtime_statements(child)


def _find_data_files(module: Path, expression: ast.expr) -> list[Path]:
    """Return the data files that `expression` names: `Path(__file__).parent / "name"`, or a subpackage's directory."""
    nodes = list(ast.walk(expression))
    if not any(isinstance(node, ast.Name) and node.id == "__file__" for node in nodes):
        return []
    names = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    if not (names or module.name == "__init__.py") or not module.is_relative_to(PACKAGE_DIRECTORY):
        return []
    path = module.parent.joinpath(*names[:1])
    return [
        file for file in (list_visible_files(path) if path.is_dir() else [path]) if file.suffix not in (".py", ".pyc")
    ]
