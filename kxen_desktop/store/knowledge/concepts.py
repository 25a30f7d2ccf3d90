"""This module describes one knowledge file by its front matter and its place."""

import hashlib
import json
import re
from dataclasses import field
from pathlib import Path
from typing import Any, Literal

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed

Scope = Literal["project", "personal"]

SKILL_FILE = "SKILL.md"
RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules")
FOLDERS = {
    "rule": "rules",
    "note": "notes",
    "skill": "skills",
    "command": "commands",
    "reference": "references",
    "memory": "memory",
    "history": "history",
}
LINE_END = re.compile(r"\r\n?|\n")
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<yaml>(?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_UNCLOSED = re.compile(r"\s*---[ \t]*\n[\w-]+[ \t]*:")
_SWITCHES = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_FLAGS = ("enabled", "disabled", "alwaysapply", "always_apply", "always")
_FLAGS_OF_SKILLS = ("disable_model_invocation", "user_invocable")
CJK = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_SLUG_LENGTH = 48
_COMMA = re.compile(r",(?![^{]*\})")
_LIST = re.compile(r"\[(.*)\]\s*(?:#.*)?")
_FREE_TEXT = re.compile(
    r"^((?:description|title|globs?|paths|applyTo|argument[-_]hint|when[-_]to[-_]use)"
    r":[ \t]+)(\S[^\r\n]*)",
    re.MULTILINE,
)


@frozen
class Concept:
    scope: Scope
    id: str
    path: Path  # Of its text.
    text: str = field(repr=False)
    body: str = field(repr=False)
    type: str
    name: str
    description: str
    title: str = ""
    enabled: bool = True
    always: bool = False
    globs: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    argument_hint: str = ""
    when_to_use: str = ""
    date: str = ""
    is_outdated: bool = False
    for_model: bool = True
    for_user: bool = True
    problem: str = ""  # Why its type is `invalid`.
    is_root_rule: bool = False  # Such as AGENTS.md, which other tools read too.

    @property
    def is_folder(self) -> bool:
        return self.path.name == SKILL_FILE and self.id.rpartition("/")[2] == self.path.parent.name

    @property
    def whole(self) -> Path:
        """Return the path that is moved or trashed."""
        return self.path.parent if self.is_folder else self.path

    @property
    def has_front_matter(self) -> bool:
        return LINE_END.sub("\n", self.body).strip() != LINE_END.sub("\n", self.text).strip()

    @property
    def is_note(self) -> bool:
        return self.type in ("note", "memory")

    @property
    def is_invocable(self) -> bool:
        return self.type in ("skill", "command")

    @property
    def searchable(self) -> str:
        """Return the text that is searched. It is embedded too, so it is the same as kxen's."""
        if self.is_note:
            return f"{self.description}\n{self.body[:1000]}"
        tags = " ".join(self.tags)
        return "\n".join((self.type, self.id, self.title, self.description, tags, self.body[:1500]))


def parse_concept(scope: Scope, concept_id: str, path: Path, text: str) -> Concept:
    lined, stem = LINE_END.sub("\n", text), concept_id.rpartition("/")[2]
    found = FRONT_MATTER.match(lined)
    body, problem = lined[found.end() if found else 0 :].strip(), ""
    try:
        if not found and _UNCLOSED.match(lined):
            raise Invalid(tr("Its front matter does not end with a line of three hyphens."))
        keys = _keys_in(found["yaml"]) if found else {}
    except Invalid as error:
        keys, problem = {"type": "invalid"}, str(error)
    if found and found["yaml"].strip() and not keys:  # A heading between two rules.
        body = lined.strip()

    def word(*names: str) -> str:
        value = next((keys[it] for it in names if keys.get(it)), "")
        return well_formed(value).strip() if isinstance(value, str) else ""

    def words(*names: str) -> tuple[str, ...]:
        value = next((keys[it] for it in names if keys.get(it)), ())
        items = _COMMA.split(value) if isinstance(value, str) else value
        return tuple(well_formed(it).strip() for it in items if isinstance(it, str) and it.strip())

    def flag(default: bool, *names: str) -> bool:
        return _SWITCHES.get(word(*names).lower(), default)

    lines = (it.strip().lstrip("#").strip() for it in body.split("\n", 200)[:200])
    folder = concept_id.partition("/")[0].removesuffix("s") if "/" in concept_id else ""
    by_place = folder if folder in FOLDERS else ""
    kind = word("type", "kind").lower() or by_place or ("skill" if path.name == SKILL_FILE else "")
    if path.name in ("index.md", "log.md") and not problem:
        kind = path.stem
    if kind == "skill" and not word("description"):
        kind, problem = "invalid", tr("A skill needs a description.")
    return Concept(
        scope,
        concept_id,
        path,
        text,
        body,
        kind or "concept",
        (word("name") or stem)[:64],
        word("description")[:1024] or next(filter(None, lines), "")[:80],
        title=word("title")[:256],
        enabled=flag(True, "enabled") and not flag(False, "disabled"),
        always=flag(False, "alwaysapply", "always_apply", "always"),
        globs=words("globs", "glob", "paths", "applyto"),
        tags=words("tags"),
        needs=words("needs"),
        arguments=words("arguments"),
        argument_hint=word("argument_hint") or " ".join(f"[{it}]" for it in words("argument_hint")),
        when_to_use=word("when_to_use"),
        date=word("date"),
        is_outdated=word("status").lower() in ("deprecated", "archived"),
        for_model=not flag(False, "disable_model_invocation"),
        for_user=flag(True, "user_invocable"),
        problem=problem,
    )


def slug_of(text: str) -> str:
    text = text.strip()
    whole = re.sub(f"[^A-Za-z0-9{CJK}]+", "-", text).lower().strip("-")
    slug = whole[:_SLUG_LENGTH].strip("-")
    if slug and (len(whole) > _SLUG_LENGTH or not slug.isascii()):
        return f"{slug}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return slug or "note"


def _keys_in(front_matter: str) -> dict[str, Any]:
    import yaml  # Late, for a quick start.

    def load(text: str) -> object:
        # Every value stays text, so `no` and `2026-03-01` are what they look like.
        return yaml.load(text, yaml.BaseLoader) or {}

    def quoted_if_needed(line: re.Match[str]) -> str:
        """Other tools write `globs: *.py` and `argument-hint: [a] [b]`, which YAML refuses."""
        try:
            load(line[0])
        except yaml.YAMLError:
            value: str | list[str] = line[2].strip()
            if line[1].startswith(("glob", "paths")) and (listed := _LIST.fullmatch(line[2])):
                value = [it.strip(" '\"") for it in _COMMA.split(listed[1])]
            return line[1] + json.dumps(value, ensure_ascii=False)
        return line[0]

    try:
        try:
            keys = load(front_matter)
        except yaml.YAMLError:
            keys = load(_FREE_TEXT.sub(quoted_if_needed, front_matter))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 2 if mark else 2
        raise Invalid(tr("Line {line} of its front matter is not valid YAML.", line=line)) from None
    if not isinstance(keys, dict):
        raise Invalid(tr("Its front matter should be lines of the form key: value."))
    keys = {
        str(key).lower().replace("-", "_"): "" if it in ("null", "~") else it
        for key, it in keys.items()
    }
    for key in (*_FLAGS, *_FLAGS_OF_SKILLS):
        if (said := keys.get(key)) and str(said).strip().lower() not in _SWITCHES:
            raise Invalid(tr("In its front matter, {key} should be true or false.", key=key))
    return keys
