"""This module holds the words that the screens for backups share."""

from kxen_desktop.ui import display
from kxen_desktop.ui.display import translate


def sessions_in_words(count: int) -> str:
    many = translate("BackupWords", "{count} sessions").format(count=display.count(count))
    return translate("BackupWords", "1 session") if count == 1 else many
