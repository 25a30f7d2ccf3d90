"""This module chooses the knowledge that goes with one turn.

What is the same for every turn is for the system prompt, and what depends on the task is appended.
Each passage names its source, so that an entry which is switched off, or whose workspace loses its
trust, is no longer sent.
"""

from contextlib import suppress
from functools import cache, partial
from html import escape
from itertools import islice
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.knowledge.embeddings import Embeddings, fused
from kxen_desktop.engine.knowledge.invocation import invoked, with_folder, with_needs
from kxen_desktop.engine.knowledge.recent_work import RecentWork
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.store.knowledge.library import Shelf
from kxen_desktop.store.knowledge.ranking import bm25
from kxen_desktop.store.knowledge.sent import SentPiece, Why
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.detail import Passage
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import (
    SessionMeta,
)
from kxen_desktop.tools.globs import FilePattern

_MOST_NOTES, _NOTE_LENGTH, _MOST_LISTED, _MOST_SKILLS = 8, 500, 12, 100
_TASK_LENGTH = 4000
_MOST_NAMED = 5
_RULES = "Follow these rules of the user and the project."
_SKILLS = "When a task fits one of these, first load it with the knowledge tool."


@frozen
class Briefing:
    prompt_id: str
    pieces: list[SentPiece]  # What bears on the latest prompt.
    guidance: Guidance


class Briefer:
    def __init__(self, root: DataRoot, embeddings: Embeddings) -> None:
        self._root = root
        self._embeddings = embeddings

    def brief(
        self, session: SessionMeta, concepts: list[Concept], recent: RecentWork, *, has_tools: bool
    ) -> Briefing:
        """Choose from `concepts`, which are all that are in force."""
        recent.catch_up(self._root.sessions, session)
        library, prompts, files = self._root.knowledge.library, recent.prompts, recent.files
        tasks = [Prompt.of(it).text for it in prompts]
        always = [it for it in concepts if it.always or (it.type == "rule" and not it.globs)]
        always += with_needs(always, concepts)
        others = [it for it in concepts if it not in always]
        by_file = [it for it in others if it.type == "rule" and _applies(it, files)]
        nested = library.rules_above(session.directory, files)
        self.tell_what_is_not_sent(session, nested)
        by_file += with_needs(by_file, others) + nested.concepts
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
        for_prompt += map(_line, listed)
        named = list(map(_line, skills))
        guidance = Guidance(
            _under(_RULES, standing) + _under(_SKILLS, named),
            list(map(_passage, for_prompt)),
            cache(partial(self._is_in_force, session.directory, concepts)),
            lambda text: [it.text for it in _invocation(text, concepts)],
        )
        pieces = standing + named + for_prompt + (_invocation(tasks[0], concepts) if tasks else [])
        return Briefing(prompts[0].id if prompts else "", pieces, guidance)

    def tell_what_is_not_sent(self, session: SessionMeta, shelf: Shelf) -> None:
        top = Path(display_path(session.directory))
        for path, cause in islice(shelf.not_sent().items(), _MOST_NAMED):
            name = well_formed(str(path.relative_to(top) if path.is_relative_to(top) else path))
            note = tr("{name} is not sent to the model: {cause}", name=name, cause=cause)
            self._root.feed.publish(TurnNote(session.id, note))

    def _is_in_force(self, directory: str, in_force: list[Concept], source: str) -> bool:
        scope, _, its_id = source.partition(":")
        if any((it.scope, it.id) == (scope, its_id) for it in in_force):
            return True
        nested = self._root.knowledge.library.rules_above(directory, [its_id]).concepts
        return any((it.scope, it.id) == (scope, its_id) for it in nested)

    def _ranked(self, concepts: list[Concept], tasks: list[str], files: list[str]) -> list[Concept]:
        """Rank the concepts.

        A prompt's own embedding is too late for its first request, so an earlier one serves.
        """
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


def _applies(rule: Concept, files: list[str]) -> bool:
    with suppress(KxenError):
        return any(map(FilePattern.of(*rule.globs).matches, files))
    return False


def _invocation(text: str, concepts: list[Concept]) -> list[SentPiece]:
    if (found := invoked(text, concepts)) is None:
        return []
    needed = [(it, it.body) for it in with_needs([found[0]], concepts)]
    return [_whole(it, "invoked", with_folder(it, body)) for it, body in (found, *needed)]


def _note_text(note: Concept) -> str:
    body = note.body[:_NOTE_LENGTH] + "…" * (len(note.body) > _NOTE_LENGTH)
    return body if note.description in body else f"{note.description}\n{body}"


def _whole(concept: Concept, why: Why, text: str) -> SentPiece:
    opening = f'<knowledge type="{escape(concept.type)}" id="{escape(concept.id)}">'
    return SentPiece(concept.scope, concept.id, why, f"{opening}\n{text}\n</knowledge>")


def _line(concept: Concept) -> SentPiece:
    about = " ".join(f"{concept.title} {concept.description} {concept.when_to_use}".split())
    return SentPiece(concept.scope, concept.id, "listed", f"- {concept.type} {concept.id}: {about}")


def _passage(piece: SentPiece) -> Passage:
    source = f"{piece.scope}:{piece.id}"
    return Passage(key=f"{piece.why} {source}", text=piece.text, source=source)


def _under(heading: str, pieces: list[SentPiece]) -> list[Passage]:
    return [Passage(key=heading, text=heading), *map(_passage, pieces)] if pieces else []
