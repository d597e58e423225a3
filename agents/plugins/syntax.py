"""What can be told from a Python file without running it."""

import ast
import dataclasses
import functools
import re
import warnings
from collections.abc import Iterator

_LARGEST = 5_000_000
_FUNCTIONS = {"bid", "route", "drive"}
_METHODS = {"choose", "learners"}
_MENTION = re.compile(rb"\b(bid|route|drive|choose|learners)\b")


def parse(source: str | bytes) -> ast.Module | None:
    """A module's syntax, or None if it can't be parsed. Playing it will say why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source) if len(source) <= _LARGEST else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@dataclasses.dataclass(frozen=True)
class Outline:
    """A file's imports, and what it offers as an agent."""

    imports: frozenset[str] = frozenset()
    """The top-level names of the modules that it imports anywhere."""
    imports_late: bool = False
    """Whether it may import while it plays, and not only when it is loaded."""
    levels: int = 0
    """How many packages its relative imports climb."""
    strings: frozenset[str] = frozenset()
    """Its short string literals, among which are the names of the files that it opens."""
    has_function: bool = False
    """Whether it defines or assigns `bid`, `route` or `drive`, or seems meant to."""
    borrows_function: bool = False
    """Whether it imports `bid`, `route` or `drive`."""
    classes: frozenset[str] = frozenset()
    """Its classes that have an agent's methods."""
    meta_strategies: frozenset[str] = frozenset()
    """Its classes that derive from one of `outbid.agents`."""

    @property
    def has_agent(self) -> bool:
        return bool(self.has_function or self.classes or self.meta_strategies)


@functools.lru_cache(maxsize=1_024)
def outline(source: bytes) -> Outline:
    if (tree := parse(source)) is None:
        return Outline(has_function=bool(_MENTION.search(source.replace(b"\0", b""))))
    nodes, top = list(ast.walk(tree)), list(_module_level(tree))
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    defined = {
        node.name for node in top if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    defined |= {n.id for n in top if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    borrowed = {node.asname or node.name for node in top if isinstance(node, ast.alias)}
    classes = [node for node in top if isinstance(node, ast.ClassDef)]
    names = frozenset(name.partition(".")[0] for node in imports for name in _modules(node))
    return Outline(
        imports=names,
        imports_late=not set(imports) <= set(top) or bool(names & {"importlib", "pickle"}),
        levels=max((node.level for node in imports if isinstance(node, ast.ImportFrom)), default=0),
        strings=frozenset(text for text in texts if isinstance(text, str) and len(text) < 256),
        has_function=bool(defined & {*_FUNCTIONS, "Bid", "Route", "Drive"}),
        borrows_function=bool(borrowed & _FUNCTIONS),
        classes=frozenset(
            each.name for each in classes if _METHODS & {getattr(n, "name", "") for n in each.body}
        ),
        meta_strategies=frozenset(_meta_strategies(imports, classes)),
    )


def _module_level(tree: ast.Module) -> Iterator[ast.AST]:
    """The nodes that run when a module is imported, outside its functions and classes."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
            continue
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def _modules(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.ImportFrom) and node.module:
        return [node.module]
    return [alias.name for alias in node.names]


def _meta_strategies(
    imports: list[ast.Import | ast.ImportFrom], classes: list[ast.ClassDef]
) -> Iterator[str]:
    bases = {
        alias.asname or alias.name
        for node in imports
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("outbid.agents")
        for alias in node.names
    }
    for each in classes:
        parents = map(ast.unparse, each.bases)
        if any(parent in bases or parent.startswith("outbid.agents.") for parent in parents):
            bases.add(each.name)
            yield each.name
