"""This module says what a finding's headline calls each stored file."""

from pathlib import Path

from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.layout import Layout

_EDITED_BY_NAME = ("config.toml", "mcp.json", ".mcp.json")
# A pattern is matched against the end of a path, and the first that matches counts.
_WORDS = {
    "usage.json": marked("the usage ledger"),
    "usage-trend.json": marked("the usage chart"),
    "deleted-usage.json": marked("the usage of deleted sessions"),
    "budgets.json": marked("the record of today's budgets"),
    "late-prices.json": marked("the list of past prices"),
    "model-prices.json": marked("the list of your own prices"),
    "prices.json": marked("the catalogue of prices"),
    "models-catalog.json": marked("the catalogue of models"),
    "models.json": marked("the list of your providers' models"),
    "auth.json": marked("the list of API keys"),
    "credential-consent.json": marked("the list of places where keys may be read"),
    "providers.json": marked("the list of servers on your network"),
    "custom-provider.transaction.json": marked("the record of a change to a provider"),
    "network.json": marked("the choice of proxy and certificates"),
    "preferences.json": marked("the list of your preferences"),
    "options.json": marked("the choice of mode and instructions"),
    "refusals.json": marked("the list of offers that you declined"),
    "trusted.json": marked("the list of trusted workspaces"),
    "workspaces.json": marked("the list of recent workspaces"),
    "approval-rules.json": marked("the list of what you have allowed"),
    "notifications.json": marked("the list of notifications"),
    "archive.json": marked("the list of archived sessions"),
    "schedule.json": marked("the list of schedules"),
    "schedules.json": marked("the list of schedules that you confirmed"),
    "desktop/mcp.json": marked("the list of MCP servers"),
    "mcp-secrets.json": marked("the list of MCP servers' secrets"),
    "mcp-oauth.json": marked("the list of MCP sign-ins"),
    "agents.json": marked("the list of agents"),
    "agent-secrets.json": marked("the list of agents' secrets"),
    "mirrors.json": marked("the list of followed programs"),
    "imports.jsonl": marked("the record of imported history"),
    "embedding-cache.json": marked("the cache of embeddings"),
    "consolidate.json": marked("the list of distilled sessions"),
    "bots.json": marked("the list of bots' routines and folders"),
    "*.queue.json": marked("a session's queue"),
    "review.json": marked("a session's review of changes"),
    "hosted.json": marked("a session's link to its agent"),
    "desktop/ses_*": marked("a session's file"),  # It was set aside.
}
# These are for any other file, by the folder of the root that it is in.
_WORDS_BY_FOLDER = {
    "sessions": marked("a session's file"),
    "goals": marked("a goal"),
    "teams": marked("a team's record"),
    "workflow-journals": marked("a workflow's record"),
    "bots": marked("a bot's record"),
    "agent": marked("a run of kxen-agent"),
    "usage-attempts": marked("the record of a model call"),
    "consolidation-attempts": marked("the record of distilling a session"),
    "knowledge-moves": marked("the record of moving a piece of knowledge"),
}


def file_in_words(layout: Layout, path: Path) -> str:
    """Return a phrase for the middle of a sentence. The file's name is in a finding's evidence."""
    usual = Path(layout.subject(path))
    for name, place in layout.moved.items():
        if path.is_relative_to(place):
            usual = name / path.relative_to(place)
            break
    if words := next((it for pattern, it in _WORDS.items() if usual.match(pattern)), None):
        return tr(words)
    if usual.name in _EDITED_BY_NAME:
        return path.name
    top = usual.as_posix().partition("/")[0]
    return tr(_WORDS_BY_FOLDER.get(top, marked("some of the app's data")))


def headline_about(layout: Layout, path: Path, sentence: str) -> str:
    """Put the file's words for `{name}` in a marked sentence."""
    text = tr(sentence, name=file_in_words(layout, path))
    return text if text.startswith(path.name) else text[:1].upper() + text[1:]
