"""What a task's source shows before it runs. An edited file is another module."""

import ast
import inspect
from functools import lru_cache
from pathlib import Path
from types import ModuleType


@lru_cache(maxsize=256)
def builds_called(task: ModuleType) -> frozenset[str]:
    """The tasks whose `build` it may call."""
    nodes = list(ast.walk(_tree(task)))
    owners = [
        vars(task).get(ast.unparse(node.value))
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr == "build"
    ]
    by_name = {
        node.args[0].value
        for node in nodes
        if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant)
        if ast.unparse(node.func).rpartition(".")[2] in ("make", "module")
    }
    builds = [getattr(owner, "build", None) for owner in owners] + list(vars(task).values())
    homes = {
        build.__module__.removeprefix(f"{__package__}.")
        for build in builds
        if inspect.isfunction(build) and build.__name__ == "build"
    }
    return frozenset(homes | _imported_late(nodes) | {n for n in by_name if isinstance(n, str)})


def _imported_late(nodes: list[ast.AST]) -> set[str]:
    """An import inside a function leaves nothing among the module's names."""
    used = {ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)}
    return {
        (node.module or "").rpartition(".")[2] if alias.name == "build" else alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.col_offset
        for alias in node.names
        if alias.name == "build" or f"{alias.asname or alias.name}.build" in used
    }


@lru_cache(maxsize=256)
def ignores_config(task: ModuleType) -> bool:
    """Whether its `build` reads neither `cfg` nor its other keywords."""
    for node in _tree(task).body:
        if isinstance(node, ast.FunctionDef) and node.name == "build":
            read = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            named = {each.arg for each in (*node.args.args, *node.args.kwonlyargs)}
            receiver = "cfg" if "cfg" in named or not node.args.kwarg else node.args.kwarg.arg
            return receiver not in read
    return False


@lru_cache(maxsize=256)
def names_as_keys(task: ModuleType) -> list[str]:
    """The keys that its functions write out, among which are the names of what they measure."""
    functions = [node for node in ast.walk(_tree(task)) if isinstance(node, ast.FunctionDef)]
    nodes = [node for function in functions for node in ast.walk(function)]
    keys = [key for node in nodes if isinstance(node, ast.Dict) for key in node.keys]
    keys += [node.slice for node in nodes if isinstance(node, ast.Subscript)]
    values = [key.value for key in keys if isinstance(key, ast.Constant)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    values += [key.arg for c in calls if ast.unparse(c.func) == "dict" for key in c.keywords]
    return [value for value in values if isinstance(value, str)]


def _tree(task: ModuleType) -> ast.Module:
    return ast.parse(Path(inspect.getfile(task)).read_bytes())
