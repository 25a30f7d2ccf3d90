"""The knowledge that goes with one turn.

What is the same for every turn joins the system prompt. What depends on the prompt joins that
prompt, so that providers can still cache the conversation before it. Nothing joins the log, so an
entry that is switched off, or a workspace that loses its trust, is no longer sent.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import escape
from itertools import islice
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.knowledge.embeddings import Embeddings, fused
from kxen_desktop.engine.knowledge.invocation import invoked, with_needs
from kxen_desktop.providers.loose_json import pick_text
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.store.knowledge.ranking import bm25
from kxen_desktop.store.knowledge.sent import Piece, Why
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import (
    ContextPart,
    Message,
    PathItem,
    SessionMeta,
    ToolCallPart,
)
from kxen_desktop.values import value_class

_MOST_NOTES, _NOTE_LENGTH, _MOST_LISTED, _MOST_SKILLS = 8, 500, 12, 100
_RECENT_MESSAGES, _RECENT_PROMPTS, _TASK_LENGTH = 60, 3, 4000
_RULES = "Follow these rules of the user and the project."
_SKILLS = "When a task fits one of these, first load it with the knowledge tool."
_NOTES = "The app chose these from the user's saved knowledge. Use those that apply."


@value_class
class Briefing:
    concepts: list[Concept]  # All that are in force.
    prompt_id: str
    standing: list[Piece]
    for_prompt: list[Piece]
    invocation: list[Piece]

    @property
    def pieces(self) -> list[Piece]:
        return self.standing + self.for_prompt + self.invocation

    @property
    def system(self) -> str:
        rules, listed = (
            [it for it in self.standing if it.why == why] for why in ("always", "listed")
        )
        return "\n\n".join(filter(None, (_under(_RULES, rules), _under(_SKILLS, listed))))

    def applied(self, history: History) -> History:
        def with_knowledge(message: Message) -> Message:
            if message.role != "user":
                return message
            texts = [it.text for it in _invocation(Prompt.of(message).text, self.concepts)]
            texts += [_under(_NOTES, self.for_prompt)] * (message.id == self.prompt_id)
            parts = [*message.parts, *(ContextPart(text=it) for it in texts if it)]
            return message.model_copy(update={"parts": parts})

        return (
            replace(history, messages=map(with_knowledge, history.messages))
            if self.concepts or self.for_prompt
            else history
        )


class Briefer:
    def __init__(self, root: DataRoot, embeddings: Embeddings) -> None:
        self._root = root
        self._embeddings = embeddings

    def brief(self, session: SessionMeta, *, has_tools: bool) -> Briefing:
        library, prompts = self._root.knowledge.library, list[Message]()
        files: list[str] = []
        for message in islice(self._root.sessions.backwards(session.id), 1000):
            files += _files_in(message, session.directory) if len(files) < _RECENT_MESSAGES else ()
            prompts += [message] * (message.role == "user")
            if len(prompts) == _RECENT_PROMPTS:
                break
        concepts, tasks = (
            library.in_force(session.directory),
            [Prompt.of(it).text for it in prompts],
        )
        always = [it for it in concepts if it.always or (it.type == "rule" and not it.globs)]
        always += with_needs(always, concepts)
        others = [it for it in concepts if it not in always]
        by_file = [it for it in others if it.type == "rule" and _applies(it, files)]
        by_file += with_needs(by_file, others) + library.rules_above(session.directory, files)
        ranked = self._ranked(
            [it for it in others if _is_rankable(it) and it not in by_file], tasks, files
        )
        notes = [it for it in ranked if it.is_note][:_MOST_NOTES]
        listed = [it for it in ranked if not it.is_note][:_MOST_LISTED] * has_tools
        skills = [it for it in others if it.is_invocable and it.for_model][
            :_MOST_SKILLS
        ] * has_tools
        standing = [_whole(it, "always", it.body) for it in always if it.body]
        standing += [
            _whole(it, "always", it.body) for it in others if it.type == "index" and it.body
        ]
        for_prompt = [_whole(it, "file", it.body) for it in by_file]
        for_prompt += [_whole(it, "relevant", _note_text(it)) for it in notes]
        return Briefing(
            concepts,
            prompts[0].id if prompts else "",
            standing + list(map(_line, skills)),
            for_prompt + list(map(_line, listed)),
            _invocation(tasks[0], concepts) if tasks else [],
        )

    def _ranked(self, concepts: list[Concept], tasks: list[str], files: list[str]) -> list[Concept]:
        """A prompt's own embedding is too late for its first request, so an earlier one serves."""
        concepts = sorted(concepts, key=lambda it: it.date, reverse=True)  # For equal scores.
        texts, queries = (
            [it.searchable for it in concepts],
            [it.strip()[:_TASK_LENGTH] for it in tasks],
        )
        now, before = (bm25(" ".join(it), texts) for it in (queries[:1] + files, queries[1:]))
        scores = [
            (a + b / 3) / (1 + 2 * it.is_outdated)
            for a, b, it in zip(now, before, concepts, strict=True)
        ]
        near: dict[str, float] = {}
        with suppress(KxenError):
            if concepts and (space := self._embeddings.of_knowledge()):
                self._embeddings.warm(space, queries[:1] + texts)
                near = space.nearness(queries, texts)
        return [concepts[at] for at in fused(scores, [near.get(it) for it in texts])]


def _is_rankable(concept: Concept) -> bool:
    return not concept.is_invocable and concept.type not in ("rule", "index", "log")


def _files_in(message: Message, directory: str) -> Iterator[str]:
    top = Path(display_path(directory))
    named = [it.path for it in Prompt.of(message).sources if isinstance(it, PathItem)]
    named += [pick_text(it.args, "path") for it in message.parts if isinstance(it, ToolCallPart)]
    for name in named:
        path = top / name
        if name and "\0" not in name and path.is_relative_to(top) and ".." not in path.parts:
            yield path.relative_to(top).as_posix()


def _applies(rule: Concept, files: list[str]) -> bool:
    from pathspec import GitIgnoreSpec  # Late, for a quick start.

    patterns = list(rule.globs)
    for pattern in islice(patterns, 200):  # Such as *.{ts,tsx}.
        start, _, rest = pattern.partition("{")
        choices, is_closed, end = rest.partition("}")
        patterns += [start + it + end for it in choices.split(",") if is_closed]
    with suppress(ValueError):
        return any(GitIgnoreSpec.from_lines(patterns, backend="simple").match_files(files))
    return False


def _invocation(text: str, concepts: list[Concept]) -> list[Piece]:
    if (found := invoked(text, concepts)) is None:
        return []
    needed = [_whole(it, "invoked", it.body) for it in with_needs([found[0]], concepts)]
    return [_whole(found[0], "invoked", found[1]), *needed]


def _note_text(note: Concept) -> str:
    body = note.body[:_NOTE_LENGTH] + "…" * (len(note.body) > _NOTE_LENGTH)
    return body if note.description in body else f"{note.description}\n{body}"


def _whole(concept: Concept, why: Why, text: str) -> Piece:
    opening = f'<knowledge type="{escape(concept.type)}" id="{escape(concept.id)}">'
    return Piece(concept.scope, concept.id, why, f"{opening}\n{text}\n</knowledge>")


def _line(concept: Concept) -> Piece:
    about = " ".join(f"{concept.title} {concept.description} {concept.when_to_use}".split())
    return Piece(concept.scope, concept.id, "listed", f"- {concept.type} {concept.id}: {about}")


def _under(heading: str, pieces: list[Piece]) -> str:
    return "\n".join([heading, *(it.text for it in pieces)]) if pieces else ""
