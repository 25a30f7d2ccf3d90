"""This module turns a conversation's deliveries into runs, and posts their results.

Each step may be redone.
"""

from collections.abc import Iterator
from functools import partial

from kxen_desktop.engine.bots.briefing import origin_of, trigger_of
from kxen_desktop.engine.bots.conversations import Conversations, posting
from kxen_desktop.engine.bots.mail import may_go_on
from kxen_desktop.engine.bots.queueing import queue, spec_of
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.bots.conversation import (
    OPEN_TASK,
    Conversation,
    Delivery,
    DeliveryLinked,
    Post,
    TaskMoved,
)
from kxen_desktop.store.bots.deliveries import Envelope, Handled, Refused, Token
from kxen_desktop.store.bots.run import BotRun, RunSpec, Trigger
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import (
    MOST_HOPS,
    RUNTIME,
    AsBot,
    Attached,
    Data,
    MessagePart,
    Part,
    Tagged,
    Text,
    derived,
)


def result_id(run_id: str) -> str:
    return derived("bmsg", run_id, "terminal")


def unanswered(talk: Conversation) -> list[str]:
    """Return the runs whose result is not in the conversation yet."""
    return [it for it in talk.runs.values() if result_id(it) not in talk.messages]


def dispatch(store: Bots, talks: Conversations, talk_id: str) -> Iterator[tuple[str, str]]:
    """Yields each run that is queued, with its message. A bot has one open run here at a time."""
    stream = store.conversations[talk_id]
    while (talk := stream.read()).status == "active":
        if not (ids := talk.deliveries.in_flight or talk.deliveries.waiting):
            return
        envelope = talk.deliveries.envelopes[ids[0]]
        bot_id = envelope.recipient.id if isinstance(envelope.recipient, AsBot) else ""
        open_runs = (store.runs.find(it) for it in unanswered(talk))
        if any(it and it.is_open and it.spec.bot_id == bot_id for it in open_runs):
            return
        token = talk.deliveries.claim or Token(generation=new_id("claim"), delivery_ids=ids[:1])
        if talk.deliveries.claim is None:
            stream.append(RUNTIME, [Delivery(event=Handled(type="claimed", token=token))])
        try:
            if bot_id not in talk.bots:
                raise Invalid(tr("The bot has left the conversation."))
            talks.check_eligible(talk.kind, bot_id, talk.bots)
        except (Invalid, Damaged) as error:
            refusal = Refused(delivery_id=ids[0], generation=token.generation, reason=str(error))
            said = tr("A message was not delivered. {cause}", cause=error)
            post = Post(
                message_id=new_id("bmsg"),
                conversation_id=talk_id,
                actor=RUNTIME,
                kind="status",
                parts=[Text(text=said)],
            )
            moved = _moving(talk, envelope, "rejected")
            stream.append(RUNTIME, [Delivery(event=refusal), *moved, *posting(post, [])])
            continue
        run_id = _queue(store, talk, envelope, bot_id)
        linked = DeliveryLinked(delivery_id=ids[0], run_id=run_id)
        acknowledged = Delivery(event=Handled(type="acknowledged", token=token))
        stream.append(RUNTIME, [*_moving(talk, envelope, "working"), linked, acknowledged])
        yield run_id, envelope.payload.message_id


def post_result(store: Bots, run: BotRun) -> None:
    """Post the result of a run that is over.

    It goes to whoever first asked, unless the run has asked on.
    """
    stream, actor = store.conversations[run.spec.conversation_id or ""], AsBot(id=run.spec.bot_id)
    first = origin_of(store, stream.read(), run.spec)
    if (elsewhere := first.conversation_id) not in (None, stream.id) and run.status == "completed":
        relayed = Post(
            message_id=derived("bmsg", run.id, "relay"),
            conversation_id=elsewhere or "",
            actor=actor,
            kind="notice",
            parts=_result(run),
            origin_run_id=run.id,
        )
        post_once(store, relayed)
    stream.append(actor, partial(_ending, run, first))


def post_once(store: Bots, post: Post) -> None:
    """Post a message once, to no recipient, and only while the conversation is active."""

    def posted(talk: Conversation) -> list[Tagged]:
        return posting(post, []) * (
            talk.status == "active" and post.message_id not in talk.messages
        )

    store.conversations[post.conversation_id].append(post.actor, posted)


def _result(run: BotRun) -> list[MessagePart]:
    if run.status != "completed":
        return [Text(text=f"[{run.status}] {run.error_message or ''}".strip())]
    files = [Attached(artifact=it) for it in run.artifacts.values()]
    return [*(it for it in run.result if isinstance(it, Text | Data)), *files]


def _ending(run: BotRun, first: RunSpec, talk: Conversation) -> list[Tagged]:
    task, is_done = talk.tasks.get(first.task_id or ""), run.status == "completed"
    must_wait = task and is_done and talk.has_open_children(task.task_id)
    if talk.status != "active" or result_id(run.id) in talk.messages or must_wait:
        return []
    cause, asked = trigger_of(talk, run.spec), trigger_of(talk, first)
    hops, origin = (cause.hop_count + 1, cause.correlation_id) if cause else (1, None)
    sent = (it for it in talk.messages.values() if it.origin_run_id == run.id)
    has_asked_on = is_done and any(it.kind == "request" for it in sent)
    may_answer = run.status in ("completed", "failed") and may_go_on(talk, run.spec, hops, origin)
    asker = asked.actor if asked and asked.kind == "request" and not has_asked_on else None
    target = asker.id if isinstance(asker, AsBot) and may_answer else None
    answered = asked if target else cause
    post = Post(
        message_id=result_id(run.id),
        conversation_id=talk.id,
        actor=AsBot(id=run.spec.bot_id),
        kind="response" if target else "notice" if is_done else "status",
        parts=_result(run),
        target_bot_id=target,
        reply_to_message_id=answered.message_id if answered else None,
        origin_run_id=run.id,
        causation_id=run.spec.trigger.source_id,
        correlation_id=origin,
        delegation_depth=asked.delegation_depth if asked else 0,
        hop_count=min(hops, MOST_HOPS),
    )
    events = posting(post, [target] if target else [])
    is_its_own = task and task.owner_bot_id == run.spec.bot_id
    if task and is_its_own and task.status in OPEN_TASK and not has_asked_on:
        if task.status != "working" and run.status in ("completed", "failed"):
            events.append(TaskMoved(task_id=task.task_id, status="working"))  # As kxen demands.
        moved = {"task_id": task.task_id, "status": run.status, "result": post.parts * is_done}
        events.append(TaskMoved.model_validate(moved))
    return events


def _queue(store: Bots, talk: Conversation, envelope: Envelope, bot_id: str) -> str:
    """Queue the run for a delivery.

    A run that was queued before a crash counts, even if a newer revision has come since.
    """
    delivery_id, revisions = envelope.delivery_id, store.bots.get(bot_id).revisions
    ids = {it.revision_id: derived("brun", delivery_id, it.revision_id, "0") for it in revisions}
    revision = next((it for it in revisions if store.runs.find(ids[it.revision_id])), revisions[-1])
    post, task = (
        talk.messages[envelope.payload.message_id],
        talk.tasks.get(envelope.payload.task_id or ""),
    )
    given: list[Part] = [
        Text(text=f"Attached: {it.artifact.display_name}") if isinstance(it, Attached) else it
        for it in post.parts
    ]
    if task:
        given.append(Text(text=f"Task: {task.title}\nExpected: {task.expected_output}"))
    trigger = Trigger(kind="bot_request", source_id=delivery_id)
    spec = spec_of(
        ids[revision.revision_id], bot_id, revision, trigger, given, task.budget if task else None
    )
    spec = spec.but(conversation_id=talk.id, task_id=task.task_id if task else None)
    queue(store, RUNTIME, spec, derived("queue", delivery_id, revision.revision_id))
    return spec.run_id


def _moving(talk: Conversation, envelope: Envelope, status: str) -> list[Tagged]:
    task = talk.tasks.get(envelope.payload.task_id or "")
    if task is None or task.status != "submitted":
        return []
    return [TaskMoved.model_validate({"task_id": task.task_id, "status": status})]
