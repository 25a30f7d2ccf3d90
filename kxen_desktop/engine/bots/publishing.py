"""This module turns a draft into a revision.

It grants the draft's permissions, tests it, judges the test, and publishes.
"""

from kxen_desktop.engine.bots.briefing import by_contract
from kxen_desktop.engine.bots.grants import check_paths
from kxen_desktop.engine.bots.queueing import queue, spec_of
from kxen_desktop.engine.scope import SystemScope
from kxen_desktop.engine.services import Services
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.bots import builder as events
from kxen_desktop.store.bots.builder import Builder, BuilderDraft, DraftFinding
from kxen_desktop.store.bots.definition import (
    CAPABILITIES,
    KXEN_CAPABILITIES,
    Bot,
    BotDefinition,
    BotDraft,
    Created,
    DraftReplaced,
    Published,
    Revision,
)
from kxen_desktop.store.bots.run import Trigger
from kxen_desktop.store.bots.stream import Stream
from kxen_desktop.store.bots.values import OWNER, Actor, System, Tagged, derived, hash_of, in_words
from kxen_desktop.store.usage.records import BOTS_SCOPE

_BUILDER = System(actor="builder")


class Publishing:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.root.bots()

    def save_draft(self, bot_id: str, definition: BotDefinition, actor: Actor = OWNER) -> None:
        """Save a draft. An id that is not there makes a bot. What is published stays as it is."""
        definition.check_draft()

        def drafted(bot: Bot) -> list[Tagged]:
            draft = BotDraft(
                version=bot.draft_version + 1,
                definition=definition,
                content_hash=hash_of(definition),
            )
            if not bot.status:
                return [Created(bot_id=bot_id, draft=draft)]
            return [DraftReplaced(draft=draft)] * (bot.definition != definition)

        self._store.bots[bot_id].append(actor, drafted)

    def builder_of(self, bot_id: str) -> Builder | None:
        builders = reversed(self._store.builders.all())
        return next((it for it in builders if (it.bot_id, it.status) == (bot_id, "active")), None)

    def builder(self, bot_id: str, goal: str = "") -> Stream[Builder]:
        """Return the bot's own builder stream, with the bot's present draft in it."""
        definition = self._store.bots.get(bot_id).definition
        known = self.builder_of(bot_id)
        stream = self._store.builders[known.id if known else new_id("builder")]

        def caught_up(builder: Builder) -> list[Tagged]:
            aim = goal or definition.objective or definition.display_name
            started = events.BuilderStarted(
                builder_session_id=builder.id, bot_id=bot_id, user_goal=aim
            )
            draft = BuilderDraft(
                version=(builder.draft.version if builder.draft else 0) + 1,
                definition=definition,
                content_hash=hash_of(definition),
            )
            is_behind = not builder.draft or builder.draft.content_hash != draft.content_hash
            return [*[started] * (not builder.status), *[events.Drafted(draft=draft)] * is_behind]

        stream.append(OWNER, caught_up)
        return stream

    def start_test(self, bot_id: str, shown_hash: str, text: str) -> str:
        """Grant the permissions of the draft that the user was shown, and queue a run of it."""
        draft = self._draft(bot_id, shown_hash)
        (definition := draft.definition).check_complete()
        check_paths(definition)
        if not text.strip():
            raise Invalid(tr("The message is empty."))
        given, stream = (
            by_contract(definition.input_contract, text, "bot_contract_input"),
            self.builder(bot_id),
        )
        grant = events.DraftGrant(
            grant_id=new_id("grant"),
            draft_hash=shown_hash,
            permission_hash=definition.permission_hash,
            reason="reviewed by the owner",  # English
        )
        stream.append(OWNER, [events.DraftGranted(grant=grant)])
        revision = Revision(
            revision_id=derived("btestrev", stream.id, shown_hash),
            revision_number=0,
            definition=definition,
            content_hash=shown_hash,
        )
        run_id, trigger = new_id("brun"), Trigger(kind="builder_test", source_id=stream.id)
        self._store.runs.kept_apart(run_id)
        queue(self._store, OWNER, spec_of(run_id, bot_id, revision, trigger, given))
        stream.append(OWNER, [events.TestLinked(run_id=run_id, draft_hash=shown_hash)])
        return run_id

    def publish(self, bot_id: str, shown_hash: str, met: dict[str, bool]) -> None:
        """Publish the bot's draft. `met` is the owner's verdict on the test, for each criterion."""
        definition, stream = self._draft(bot_id, shown_hash).definition, self.builder(bot_id)
        run = self._store.runs.find(stream.read().test_run_id or "")
        if run and not run.is_open:
            criteria = {it: met.get(it, False) for it in definition.success_criteria}
            evidence = events.TrialEvidence(
                run_id=run.id,
                draft_hash=run.spec.revision_hash,
                passed=run.status == "completed" and all(criteria.values()),
                criteria=criteria,
                summary=(in_words(run.result) or run.error_message or run.status)[:2000],
            )
            stream.append(OWNER, [events.Judged(evidence=evidence)])
        verdicts = self._verdicts(definition, stream.read())
        faults = [it.message for it in verdicts if it.status != "PASS"]
        report = events.DraftReport(
            report_id=new_id("report"),
            draft_hash=shown_hash,
            findings=verdicts,
            publish_eligible=not faults,
        )
        stream.append(_BUILDER, [events.Validated(report=report)])
        if faults:
            raise Invalid(" ".join(faults))
        key = new_id("publish")

        def published(bot: Bot) -> list[Tagged]:
            revision = Revision(
                revision_id=derived("brev", key),
                revision_number=len(bot.revisions) + 1,
                definition=definition,
                content_hash=shown_hash,
            )
            return [Published(revision=revision)]

        self._store.bots[bot_id].append(OWNER, published, key)

    def _draft(self, bot_id: str, shown_hash: str) -> BotDraft:
        draft = self._store.bots.get(bot_id).draft
        if draft is None or draft.content_hash != shown_hash:
            raise Invalid(tr("The draft has changed since. Review it again."))
        return draft

    def _verdicts(self, definition: BotDefinition, builder: Builder) -> list[DraftFinding]:
        root, its_hash, grants = self._services.root, hash_of(definition), definition.resources
        folder = next(
            filter(None, (self._store.folder_of(it.workspace_id) for it in grants.workspaces)), ""
        )
        servers = {it.name for it in root.mcp.servers(folder)} if folder else set()
        model = self._services.models.for_role(
            definition.mrm_role, SystemScope(BOTS_SCOPE, folder or str(root.layout.root))
        )
        grant, evidence, mistake = builder.grant, builder.evidence, ""
        try:
            definition.check_complete()
        except Invalid as error:
            mistake = str(error)
        checks = {
            "definition_schema": (not mistake, mistake),
            "mrm_role": (model, tr("No model is connected.")),
            "capabilities": (
                set(definition.capabilities) <= {*CAPABILITIES, *KXEN_CAPABILITIES},
                tr("It names a tool that no bot can have."),
            ),
            "connectors": (
                set(grants.connectors) <= servers,
                tr("One of its MCP servers is not set up."),
            ),
            "permission_grant": (
                grant and grant.draft_hash == its_hash,
                tr("Its permissions have not been granted."),
            ),
            "test_evidence": (
                evidence and evidence.draft_hash == its_hash and evidence.passed,
                tr("It has not passed a test."),
            ),
        }
        return [
            DraftFinding(
                code=code, status="PASS" if holds else "FAIL", message="passed" if holds else fault
            )
            for code, (holds, fault) in checks.items()
        ]
