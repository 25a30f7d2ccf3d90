"""A view may read the stores, but it writes only through an operation of the engine.

The check follows every expression that starts at the data root, also through the names that a
module gives to its parts. Any method of a store that is not listed here counts as a write.
"""

import ast
from pathlib import Path

import pytest

import kxen_desktop

PACKAGE = Path(kxen_desktop.__file__).parent
# These open and close the root, or keep the process's own files. None of them is a view.
NOT_VIEWS = {"context.py", "errors.py", "window/launcher.py", "window/single_instance.py"}
READS = {
    *("all", "catalog", "check", "check_everything", "compaction", "config", "contains", "covers"),
    *("display_path", "endpoints", "entry", "export_markdown", "fetched_at", "find", "finding"),
    *("findings", "first", "folder_of", "get", "in_force", "in_trash", "index", "is_live", "load"),
    *("load_attachments", "name_of", "of", "open_runs", "own", "points", "preview", "project_file"),
    *("read", "read_bundle", "read_or_empty", "read_rows", "recent", "rows_with", "runs", "scan"),
    *("sent_since", "servers", "sessions", "shown_in", "sizes", "stamp", "totals", "trouble"),
    *("history", "inbox", "redact", "meta", "secrets_of", "unconfirmed", "unread", "reader"),
    *("state", "stepper", "ids", "as_model", "source_of"),
}
# These write nothing but caches, which can be made again from the user's data.
CACHE_FILLERS = {"refresh", "whole"}
LAZY_STORES = {"bots", "teams", "workflows"}
STORE_LAYERS = ("kxen_desktop.store", "kxen_desktop.disk")


def parsed(folder):
    return {it: ast.parse(it.read_bytes()) for it in sorted((PACKAGE / folder).rglob("*.py"))}


@pytest.fixture(scope="module")
def store_methods():
    return {
        member.name
        for tree in (parsed("store") | parsed("disk")).values()
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef)
        for member in node.body
        if isinstance(member, ast.FunctionDef)
        and not any("property" in ast.unparse(it) for it in member.decorator_list)
    }


def assignments(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
                yield from zip(target.elts, value.elts, strict=True)
            else:
                yield target, value
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            yield node.target, node.value


def writes_in(tree, store_methods):
    aliases = {"root", "store"}

    def is_store(node):
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in aliases:
            return True
        if isinstance(node, ast.Attribute):
            return node.attr in ("root", "store") or (node.attr != "feed" and is_store(node.value))
        if isinstance(node, ast.Call):
            called = getattr(node.func, "attr", "")
            return called == "team" or (called in LAZY_STORES and is_store(node.func))
        return isinstance(node, ast.Subscript) and is_store(node.value)

    while found := {ast.unparse(to) for to, it in assignments(tree) if is_store(it)} - aliases:
        aliases |= found
    functions = {
        name.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith(STORE_LAYERS)
        for name in node.names
        if name.name.islower()
    }
    allowed = READS | CACHE_FILLERS
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and is_store(node.value):
            if node.attr in store_methods - allowed:
                yield node.lineno, node.attr
        elif isinstance(node, ast.Call) and any(map(is_store, node.args)):
            named = {getattr(it, "id", "") for it in (node.func, *node.args[:1])}  # Or a partial's.
            yield from ((node.lineno, it) for it in named & functions - allowed)


def test_no_view_writes_to_a_store(store_methods):
    writes = [
        f"{name}:{line} {method}"
        for path, tree in parsed("ui").items()
        if (name := path.relative_to(PACKAGE / "ui").as_posix()) not in NOT_VIEWS
        for line, method in writes_in(tree, store_methods)
    ]
    assert writes == [], "Use an operation of the engine. If it only reads, add it to READS."


@pytest.mark.parametrize(
    "source",
    [
        "context.root.sessions.rename(a, b)",
        "save(partial(self._context.engine.root.preferences.set, a=1))",
        "self._a, self._b = context, context.root.drafts\nself._b.save(a, b)",
        "a = context.root\nb = a.knowledge\nb.editor.trash(c)",
        "desk.store.runs[a].append(b, c)",
        "context.engine.crew().team(a).tasks.update(b)",
        "context.root.bots().note(a, b)",
        "from kxen_desktop.store.bots.memory import revise\nrevise(desk.store.memories[a], b)",
    ],
)
def test_a_write_is_found(store_methods, source):
    assert len(list(writes_in(ast.parse(source), store_methods))) == 1
