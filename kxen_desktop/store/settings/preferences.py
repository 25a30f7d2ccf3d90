"""This module keeps how the user likes the app in `desktop/preferences.json`."""

from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.records import OwnRecord, UInt
from kxen_desktop.store.base.storage import Storage

Appearance = Literal["system", "light", "dark"]
Language = Literal["system", "en", "zh_CN"]
Editor = Literal["viewer", "vscode", "cursor", "zed", "idea", "pycharm"]


class Preferences(OwnRecord):
    appearance: Appearance = "system"
    text_zoom: Annotated[int, Field(ge=10, le=1_000)] = 100  # In percent.
    language: Language = "system"
    # Long enough for a reasoning model to think, or a local one to read a long prompt.
    stall_timeout_seconds: Annotated[float, Field(gt=0, le=86_400)] = 180.0
    retries: Annotated[int, Field(ge=0, le=1_000)] = 10
    window_geometry: str = ""  # Qt's own encoding, in base64.
    sidebar_width: Annotated[int, Field(ge=0, le=10_000)] = 272
    side_panel: str = ""
    system_notifications: bool = True
    language_servers: bool = True
    editor: Editor = "viewer"  # What a link to a file opens in.
    stays_in_tray: bool = False
    notifications_seen_at: UInt = 0
    last_session: str | None = None
    collapsed_workspaces: list[str] = Field(default_factory=list)


class PreferencesFile(RecordFile[Preferences]):
    cost_of_setting_aside = marked("The theme and the window's place go back to their defaults.")

    def __init__(self, storage: Storage) -> None:
        path = storage.layout / "desktop/preferences.json"
        super().__init__(storage, path, Preferences, Preferences.model_construct())
