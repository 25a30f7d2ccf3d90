"""This module puts a report in the user's words."""

from kxen_desktop.disk.errors import describe
from kxen_desktop.language import tr
from kxen_desktop.store.recovery.inspection import META_MISSING, InspectionReport
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.reader import LOG_MISSING
from kxen_desktop.store.sessions.records import Message


def headline(report: InspectionReport) -> str:
    log = report.log
    if log.damage and log.damage.reason == tr(META_MISSING):
        return tr("A session has lost its title and folder")
    if log.damage:
        return tr("This session is damaged, so it is read-only")
    if report.block or report.queue.blocked:
        return tr("The disk did not confirm the last change")
    if log.tail:
        return tr("The last message was only partly saved")
    if log.was_emptied:
        return tr("This session's messages are missing")
    return tr("The waiting messages cannot be read")


def describe_state(report: InspectionReport) -> str:
    return tr(
        "Conversation: {report}\nWaiting messages: {other_report}",
        report=_log_state(report),
        other_report=_queue_state(report),
    )


def what_is_safe(
    report: InspectionReport, torn: Message | None = None, *, is_backed_up: bool = False
) -> str:
    if is_backed_up:
        safe = _what_can_be_read(torn) if torn else tr("Nothing has been changed.")
        return tr("{safe} Your backups have a copy of this session.", safe=safe)
    if torn:
        return _what_can_be_read(torn)
    if report.log.was_emptied or (
        report.log.damage and report.log.damage.reason == tr(LOG_MISSING)
    ):
        return tr("Nothing has been changed. If you have a backup of the file, put it back.")
    if report.repairable:
        return repair_effect(report)
    return tr("Nothing has been changed. Salvage copies every readable message into a new session.")


def _what_can_be_read(torn: Message) -> str:
    text = " ".join("".join(getattr(it, "text", "") for it in split_ending(torn)[0]).split())
    return tr("{count:,} characters of it can still be read, and can be kept.", count=len(text))


def repair_effect(report: InspectionReport) -> str:
    log = report.log
    if report.block and report.block.appending:
        return tr("A repair saves the last message afresh, once, and removes nothing.")
    if log.tail and not log.tail_is_whole:
        return tr("A repair removes only the unfinished record at the end.")
    return tr("A repair removes nothing.")


def _log_state(report: InspectionReport) -> str:
    log, block = report.log, report.block
    if log.damage and log.line:
        return tr("message {line} cannot be read.", line=log.line)
    if log.damage and (
        log.damage.reason in (tr(META_MISSING), tr(LOG_MISSING)) or log.damage.__cause__
    ):
        name, reason = _name_of(log.damage.path.name), log.damage.reason
        return tr("its {name} cannot be read: {reason}.", name=name, reason=reason)
    if log.damage:
        return tr("its {name} cannot be read.", name=_name_of(log.damage.path.name))
    if log.was_emptied:
        return tr("its log is empty, although it had messages.")
    whole = log.records + log.tail_is_whole
    state = (
        tr("1 message is whole") if whole == 1 else tr("{whole:,} messages are whole", whole=whole)
    )
    if block and not report.log_repairable:
        return tr("{state}, but the end is not what was written.", state=state)
    if block:
        return tr(
            "{state}. The disk said: {cause}.", state=state, cause=describe(block.failure.cause)
        )
    if log.tail_is_whole:
        return tr("{state}, and the last lacks only its line end.", state=state)
    if log.tail and log.revision > whole + 1:
        return tr(
            "{state}, and the next breaks off. Whether more followed it is UNKNOWN.", state=state
        )
    return tr("{state}, and the next breaks off.", state=state) if log.tail else f"{state}."


def _queue_state(report: InspectionReport) -> str:
    queue = report.queue
    if queue.damage:
        return tr("their file cannot be read.")
    if queue.blocked and not queue.repairable:
        return tr("their file is not what was written.")
    state = (
        tr("{deliveries}, all whole.", deliveries=queue.deliveries)
        if queue.deliveries
        else tr("none.")
    )
    return (
        tr("{state} The last change to them was not confirmed.", state=state)
        if queue.blocked
        else state
    )


def _name_of(file_name: str) -> str:
    if file_name.endswith(".compact.json"):
        return tr("summary")
    return tr("log of messages") if file_name.endswith(".jsonl") else tr("description")
