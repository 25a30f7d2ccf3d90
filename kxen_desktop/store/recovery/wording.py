"""A report in the user's words."""

from kxen_desktop.disk.errors import describe
from kxen_desktop.store.recovery.inspection import META_MISSING, Report
from kxen_desktop.store.sessions.reader import LOG_MISSING


def headline(report: Report) -> str:
    log = report.log
    if log.damage and log.damage.reason == META_MISSING:
        return "A session has lost its title and folder"
    if log.damage:
        return "This session is damaged, so it is read-only"
    if report.block or report.queue.blocked:
        return "The disk did not confirm the last change"
    if log.tail:
        return "The last message was only partly saved"
    if log.was_emptied:
        return "This session's messages are missing"
    return "The waiting messages cannot be read"


def describe_state(report: Report) -> str:
    return f"Conversation: {_log_state(report)}\nWaiting messages: {_queue_state(report)}"


def what_is_safe(report: Report) -> str:
    if report.log.was_emptied or (report.log.damage and report.log.damage.reason == LOG_MISSING):
        return "Nothing has been changed. If you have a backup of the file, put it back."
    if report.repairable:
        return repair_effect(report)
    return "Nothing has been changed. Salvage copies every readable message into a new session."


def repair_effect(report: Report) -> str:
    log = report.log
    if report.block and report.block.appending:
        return "A repair saves the last message afresh, once, and removes nothing."
    if log.tail and not log.tail_is_whole:
        return f"A repair removes only the {len(log.tail):,} unreadable bytes at the end."
    return "A repair removes nothing."


def _log_state(report: Report) -> str:
    log, block = report.log, report.block
    if log.damage and log.line:
        return f"line {log.line} cannot be read: {log.damage.reason}."
    if log.damage:
        return f"its {_name_of(log.damage.path.name)} cannot be read: {log.damage.reason}."
    if log.was_emptied:
        return "its log is empty, although it had messages."
    whole = log.records + log.tail_is_whole
    state = "1 message is whole" if whole == 1 else f"{whole:,} messages are whole"
    if block and not report.log_repairable:
        return f"{state}, but the end is not what was written. A restart lifts the block."
    if block:
        return f"{state}. The disk said: {describe(block.failure.cause)}."
    if log.tail_is_whole:
        return f"{state}, and the last lacks only its line end."
    if log.tail and log.revision > whole + 1:
        return f"{state}, and the next breaks off. Whether more followed it is UNKNOWN."
    return f"{state}, and the next breaks off." if log.tail else f"{state}."


def _queue_state(report: Report) -> str:
    queue = report.queue
    if queue.damage:
        return f"their file cannot be read: {queue.damage.reason}."
    if queue.blocked and not queue.repairable:
        return "their file is not what was written. A restart lifts the block."
    state = f"{queue.deliveries}, all whole." if queue.deliveries else "none."
    return f"{state} The last change to them was not confirmed." if queue.blocked else state


def _name_of(file_name: str) -> str:
    if file_name.endswith(".compact.json"):
        return "summary"
    return "log of messages" if file_name.endswith(".jsonl") else "description"
