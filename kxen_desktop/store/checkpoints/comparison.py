"""This module decides what going back to a checkpoint changes, and must leave alone.

A path goes back if the rules covered it when the checkpoint was taken, or if the agent has
changed it since. What the rules have become meanwhile does not matter.
"""

from collections.abc import Collection
from dataclasses import replace

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.bare_trees import converted_by_kxen, ignore_files_in
from kxen_desktop.store.checkpoints.git import ABSENT, FileChange, GitTooSlow
from kxen_desktop.store.checkpoints.scan import is_generated
from kxen_desktop.store.checkpoints.shadow import Shadow, Snapshot
from kxen_desktop.store.checkpoints.staging import TooLarge
from kxen_desktop.store.checkpoints.states import (
    TOP,
    State,
    changes_between,
    folders_above,
    is_within,
)


@frozen
class Comparison:
    earlier: str
    present: Snapshot
    changes: list[FileChange]  # A folder is listed only if no listed file implies it.
    spared: list[str]
    unknown: list[str]  # The user is told of these among the spared.


def compare(shadow: Shadow, label: str, *, with_newly_ignored: bool) -> Comparison:
    """Compare the workspace with a checkpoint.

    Files that were made and ignored since can be many, so only a rewind asks for them.
    """
    earlier = _Earlier(shadow, label)
    present, too_many = shadow.snapshot(), []
    wanted = earlier.known_beyond(present.state)
    if with_newly_ignored and (tops := earlier.newly_ignored(present)):
        try:
            present = shadow.snapshot(also=wanted | earlier.covered_within(tops))
        except (TooLarge, GitTooSlow):
            too_many = tops
    if not wanted.issubset(present.state.asked_for):
        present = shadow.snapshot(also=wanted)
    return earlier.against(present, too_many)


class _Earlier:
    def __init__(self, shadow: Shadow, label: str) -> None:
        self._shadow = shadow
        self._ignoring = shadow.ignoring()
        self._id = shadow.state_before(label)
        self._state = state = shadow.states.load(self._id)
        self._rules, self._left_out = state.rules, set(state.left_out)
        self._held_by_mistake: set[str] = set()
        self._is_kxens = False
        if state.is_bare:
            notes = shadow.old_notes()
            self._rules = self._ignoring.rules_with(ignore_files_in(shadow.git, state))
            self._left_out |= {*notes.left_out.get(state.tree, [])}
            self._is_kxens = state.tree not in notes.ours
            self._held_by_mistake = self._ruled_out(state.entries) - {
                *self._ignoring.tracked_but_ignored()
            }
        touched = shadow.touched_since(label)
        self._touched_names = touched.keys()
        beyond = self._not_covered([it for it in touched if it not in state.entries])
        self._touched = {
            name: it
            for name, it in touched.items()
            if name in beyond or name in self._held_by_mistake
        }

    def known_beyond(self, present: State) -> set[str]:
        """Return the paths to look at although the present rules may leave them out."""
        known = (self._state.entries.keys() - self._held_by_mistake) | self._touched_names
        left_out = set(present.left_out)
        return {it for it in known - present.entries.keys() if is_within(it, left_out)}

    def newly_ignored(self, present: Snapshot) -> list[str]:
        if present.state.rules == self._rules:
            return []
        names = set(present.state.left_out) - set(present.not_covered)
        is_private, workspace = self._shadow.is_private(), self._shadow.workspace
        return sorted(
            it for it in names - self._not_covered(names) if not is_private(workspace / it)
        )

    def covered_within(self, tops: list[str]) -> set[str]:
        scan = self._shadow.scan()
        scan.walk([it for it in tops if it.endswith("/")], ())
        names = {*tops, *scan.files, *scan.folders} - {*scan.not_covered}
        return names - self._not_covered(names)

    def against(self, present: Snapshot, too_many: list[str]) -> Comparison:
        earlier_id, earlier = self._with_touched()
        changes = changes_between(earlier, present.state)
        lacking = self._shadow.lacking([it.old_blob for it in changes])
        unknown = self._unknown(changes, present)
        unknown |= {it.path for it in changes if it.old_blob in lacking}
        is_private, workspace = self._shadow.is_private(), self._shadow.workspace
        unread = set(present.not_covered) - {
            it for name in present.state.asked_for for it in folders_above(name)
        }
        spared = unknown | {
            it.path
            for it in changes
            if (it.new_mode == ABSENT and is_within(it.path, unread))
            or (it.path in self._held_by_mistake and it.path not in self._touched)
            or is_private(workspace / it.path)
        }
        staying = {it for name in (*spared, *present.state.left_out) for it in folders_above(name)}
        going = {it.path for it in changes if it.path not in spared}
        if present.state.asked_for:  # An ignored folder stays, unless all in it is taken back.
            staying -= {it for name in going for it in folders_above(name)}
        spared |= {it.path for it in changes if it.old_mode == ABSENT and it.path in staying}
        changes = [it for it in changes if it.path not in spared]
        implied = {it for change in changes for it in (TOP, *folders_above(change.path))}
        listed = [
            it
            for it in changes
            if it.path not in implied or ABSENT not in (it.old_mode, it.new_mode)
        ]
        if TOP not in present.state.entries and not listed:
            listed = [it for it in changes if it.path == TOP]
        named = sorted([*(it for it in unknown if not it.endswith("/")), *too_many])
        return Comparison(earlier_id, present, listed, sorted(spared), named)

    def _with_touched(self) -> tuple[str, State]:
        if not self._touched:
            return self._id, self._state
        merged = self._state.entries | self._touched
        state = replace(
            self._state, entries={name: it for name, it in merged.items() if it}, tree=""
        )
        state_id = self._shadow.states.save(state)
        return state_id, self._shadow.states.load(state_id)

    def _unknown(self, changes: list[FileChange], present: Snapshot) -> set[str]:
        """Return the changed paths of which the checkpoint cannot say what they held."""
        changes = [it for it in changes if it.path not in self._touched]
        found = self._not_covered([it.path for it in changes if it.old_mode == ABSENT])
        held = [it.path for it in changes if it.old_mode != ABSENT]
        if held and self._is_kxens and TOP in present.state.entries:
            git = self._shadow.in_workspace
            found |= converted_by_kxen(git, held, self._state.tree, present.state.tree)
        return found

    def _not_covered(self, names: Collection[str]) -> set[str]:
        left_out = self._left_out
        found = {it for it in names if is_within(it, left_out) or well_formed(it) in left_out}
        return found | self._ruled_out([it for it in names if it not in found and it != TOP])

    def _ruled_out(self, names: Collection[str]) -> set[str]:
        return set(filter(is_generated, names)) | self._ignoring.ignored_by(self._rules, names)
