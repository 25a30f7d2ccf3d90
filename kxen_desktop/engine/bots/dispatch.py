"""From a conversation's deliveries to runs, and their results back. Each step may be redone."""

from collections.abc import Iterator

from kxen_desktop.engine.bots.briefing import trigger_of
from kxen_desktop.engine.bots.conversations import Conversations, may_go_on, posting
from kxen_desktop.engine.bots.queueing import queue, spec_of
from kxen_desktop.store.bots.conversation import (
    OPEN_TASK,
    Conversation,
    Delivery,
    DeliveryLinked,
    Post,
    TaskMoved,
)
from kxen_desktop.store.bots.deliveries import Envelope, Handled, Refused, Token
from kxen_desktop.store.bots.run import BotRun, Trigger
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
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.ids import new_id


def result_id(run_id: str) -> str:
    return derived("bmsg", run_id, "terminal")


def unanswered(talk: Conversation) -> list[str]:
    """The runs whose result is not in the conversation yet."""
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
                raise Invalid("it has left the conversation")  # English
            talks.check_eligible(talk.kind, bot_id, talk.bots)
        except Invalid as error:
            refusal = Refused(delivery_id=ids[0], generation=token.generation, reason=str(error))
            stream.append(RUNTIME, [Delivery(event=refusal), *_moving(talk, envelope, "rejected")])
            continue
        run_id = _queue(store, talk, envelope, bot_id)
        linked = DeliveryLinked(delivery_id=ids[0], run_id=run_id)
        acknowledged = Delivery(event=Handled(type="acknowledged", token=token))
        stream.append(RUNTIME, [*_moving(talk, envelope, "working"), linked, acknowledged])
        yield run_id, envelope.payload.message_id


def post_result(store: Bots, run: BotRun) -> str:
    """Of a run that is over. A bot's request is answered with a run of that bot. Returns its id."""
    spec, message_id = run.spec, result_id(run.id)
    parts: list[MessagePart] = [it for it in run.result if isinstance(it, Text | Data)]
    parts += [Attached(artifact=it) for it in run.artifacts.values()]
    if run.status != "completed":
        parts = [Text(text=f"[{run.status}] {run.error_message or ''}".strip())]

    def posted(talk: Conversation) -> list[Tagged]:
        task = talk.tasks.get(spec.task_id or "")
        must_wait = task and run.status == "completed" and talk.has_open_children(task.task_id)
        if talk.status != "active" or message_id in talk.messages or must_wait:
            return []
        cause = trigger_of(talk, spec)
        hops = min(cause.hop_count + 1 if cause else 1, MOST_HOPS + 1)
        asker = cause.actor if cause and cause.kind == "request" else None
        origin = cause.correlation_id if cause else None
        is_awaited = run.status in ("completed", "failed") and may_go_on(talk, spec, hops, origin)
        target = asker.id if isinstance(asker, AsBot) and is_awaited else None
        post = Post(
            message_id=message_id,
            conversation_id=talk.id,
            actor=AsBot(id=spec.bot_id),
            kind="response" if target else "notice" if run.status == "completed" else "status",
            parts=parts,
            target_bot_id=target,
            reply_to_message_id=cause.message_id if cause else None,
            origin_run_id=run.id,
            causation_id=spec.trigger.source_id,
            correlation_id=origin,
            delegation_depth=cause.delegation_depth if cause else 0,
            hop_count=min(hops, MOST_HOPS),
        )
        events = posting(post, [target] if target else [])
        if task and task.status in OPEN_TASK:
            moved = {"task_id": task.task_id, "status": run.status}
            events.append(
                TaskMoved.model_validate(moved | {"result": parts * (run.status == "completed")})
            )
        return events

    store.conversations[spec.conversation_id or ""].append(AsBot(id=spec.bot_id), posted)
    return message_id


def _queue(store: Bots, talk: Conversation, envelope: Envelope, bot_id: str) -> str:
    """A run that was queued before a crash counts, even if a newer revision has come since."""
    delivery_id, revisions = envelope.delivery_id, store.bots.get(bot_id).revisions
    ids = {it.revision_id: derived("brun", delivery_id, it.revision_id, "0") for it in revisions}
    revision = next((it for it in revisions if store.runs.find(ids[it.revision_id])), revisions[-1])
    post, task = (
        talk.messages[envelope.payload.message_id],
        talk.tasks.get(envelope.payload.task_id or ""),
    )
    given: list[Part] = [it for it in post.parts if isinstance(it, Text | Data)]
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
