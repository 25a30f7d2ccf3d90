"""Keep the Qt Linguist files in step with the source: translations.py [--check]

Without `--check` it adds new strings to each `.ts` file, drops unused ones, and compiles the `.qm`.
Either way it fails on a string that is not marked for translation, or not translated.
"""

import ast
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree

from kxen_desktop.language import CONTEXT

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGE = CHECKOUT / "kxen_desktop"
TRANSLATIONS = CHECKOUT / "resources/translations"

# Their words are for a model, a script or a bug report. Elsewhere a line can say `# English`.
IN_ENGLISH = (
    "engine/teams/member.py",
    "engine/teams/tool.py",
    "engine/workflows/calls.py",
    "engine/workflows/tool.py",
    "cli/",
    "disk/children.py",
    "log/",
    "tools/",
    "engine/agent/",
    "engine/bots/briefing.py",
    "engine/bots/designing.py",
    "engine/bots/grants.py",
    "engine/bots/tools.py",
    "engine/turn/request_context.py",
    "engine/reports/diagnostics.py",
    "engine/goals/",
    "engine/knowledge/briefing.py",
    "engine/turn/prompt.py",
    "engine/turn/tool_round.py",
    "engine/turn/history.py",
    "providers/builtin.py",
    "store/search/database.py",
    "store/search/indexing.py",
    "store/search/query.py",
    "store/sessions/endings.py",
    "store/sessions/export.py",
    "ui/main.py",
)
_MARKERS = {"tr", "marked", "self.tr", "translate", "QCoreApplication.translate"}
_PROSE = re.compile(r"(?<![\w-])[A-Z]?[a-z]+,? [a-z]{2,}\b")
_MARKUP = re.compile(r"<\S+ \w+=|\w: [^;]+;")
_ONE_WORD = re.compile(r"(?!Kxen Desktop$)[A-Z][a-z]+( [A-Z][a-z]+)*…?")
_SHOWS_TEXT = re.compile(r"(Button|Label|Remedy|Field|Row|Edit|Text|Title|Name|Action|say)$")


def sources() -> Iterator[tuple[Path, ast.Module]]:
    for path in sorted(PACKAGE.rglob("*.py")):
        yield path, ast.parse(path.read_bytes())


def core_strings() -> Iterator[str]:
    for _, tree in sources():
        for node in ast.walk(tree):
            match node:
                case ast.Call(ast.Name("tr" | "marked"), [ast.Constant(str(text)), *_]):
                    yield text


def unmarked(node: ast.AST, is_shown: bool = False) -> Iterator[ast.expr]:
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Expr(ast.Constant()):
            return
        case ast.Call(function, arguments):
            name = ast.unparse(function)
            if name.startswith("_log."):
                return
            is_shown = bool(_SHOWS_TEXT.search(name))
            if name in _MARKERS or name.startswith("re."):
                literals = [it for it in arguments if isinstance(it, ast.Constant)]
                children = [it for it in children if it not in literals]
            for child in children:
                yield from unmarked(child, is_shown)
            return
        case ast.Constant(str(text)) if not _MARKUP.search(text):
            if _PROSE.search(text) or (is_shown and _ONE_WORD.fullmatch(text)):
                yield node
    for child in children:
        yield from unmarked(child)


def source_problems() -> Iterator[str]:
    for path, tree in sources():
        if path.relative_to(PACKAGE).as_posix().startswith(IN_ENGLISH):
            continue
        lines = path.read_text("utf-8").split("\n")
        for node in unmarked(tree):
            if "# English" not in "".join(lines[node.lineno - 2 : node.end_lineno]):
                where = f"{path.relative_to(CHECKOUT)}:{node.lineno}"
                yield f"{where}: not marked for translation: {ast.unparse(node)[:60]}"


def translation_problems(path: Path) -> Iterator[str]:
    def fields(text: str) -> set[str]:
        return {f"{it[1]}:{it[2]}" for it in Formatter().parse(text) if it[1] is not None}

    for message in ElementTree.parse(path).iter("message"):
        source, translation = message.findtext("source", ""), message.find("translation")
        if translation is None or not translation.text or translation.get("type"):
            yield f"{path.name}: not translated: {source!r}"
        elif fields(source) != fields(translation.text):
            yield f"{path.name}: other {{names}} than in the source: {source!r}"


def rebuild(path: Path, scratch: Path) -> None:
    # lupdate knows only Qt's own ways of marking a string.
    stub = scratch / "core.py"
    calls = (f"translate({CONTEXT!r}, {text!r})\n" for text in core_strings())
    stub.write_text("".join(calls), "utf-8")
    files = [stub, *sorted((PACKAGE / "ui").rglob("*.py"))]
    options = ("-silent", "-locations", "none", "-no-obsolete", "-sort-messages")
    programs = Path(sys.executable).parent
    subprocess.run([programs / "pyside6-lupdate", *options, *files, "-ts", path], check=True)
    subprocess.run([programs / "pyside6-lrelease", "-silent", "-nounfinished", path], check=True)


def main() -> int:
    problems = list(source_problems())
    with tempfile.TemporaryDirectory() as folder:
        for path in sorted(TRANSLATIONS.glob("*.ts")):
            fresh = Path(shutil.copy(path, folder)) if "--check" in sys.argv else path
            rebuild(fresh, Path(folder))
            problems += translation_problems(fresh)
            if fresh.with_suffix(".qm").read_bytes() != path.with_suffix(".qm").read_bytes():
                problems.append(f"{path.stem}.qm is stale. Run: python3 scripts/dev.py translate")
    print("\n".join(problems) or "Every string is translated.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
