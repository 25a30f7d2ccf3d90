"""This module keeps the settings that only Kxen Desktop has, each a file in `desktop/`."""

from typing import Literal

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.records import ModelRef, OmitEmpty, OwnRecord, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.settings.config import CustomProvider

Option = Literal["reasoning", "summaries"]  # Parts of a request that a provider may refuse.


class OwnProviders(OwnRecord):
    """This record holds the endpoints with which kxen would not start."""

    providers: dict[str, CustomProvider] = Field(default_factory=dict)


class ListedModels(OwnRecord):
    """This record holds what providers have said of their models."""

    by_provider: dict[str, list[str]] = Field(default_factory=dict)  # Built-in providers only.
    without_tools: list[ModelRef] = Field(default_factory=list)
    without_options: OmitEmpty[dict[Option, list[ModelRef]]] = Field(default_factory=dict)
    context_limits: dict[str, dict[str, UInt]] = Field(default_factory=dict)


class Network(OwnRecord):
    proxy: Literal["system", "none", "manual"] = "system"
    proxy_url: str = Field(default="", repr=False)  # It may hold a password.
    certificates: str = ""  # A PEM file, trusted beside the system's own.


class Refusals(OwnRecord):
    """This record holds what the user said no to, so that they are not asked again."""

    credential_sources: list[str] = Field(default_factory=list)
    workspaces: dict[str, str] = Field(default_factory=dict)  # With a digest of what was offered.


class OwnProvidersFile(RecordFile[OwnProviders]):
    cost_of_setting_aside = marked("Servers on your network must be connected again.")
    may_hold_secrets = True

    def __init__(self, storage: Storage) -> None:
        super().__init__(
            storage,
            storage.layout / "desktop/providers.json",
            OwnProviders,
            OwnProviders.model_construct(),
        )


class ListedModelsFile(RecordFile[ListedModels]):
    cost_of_setting_aside = marked("The lists of models must be fetched again.")

    def __init__(self, storage: Storage) -> None:
        super().__init__(
            storage,
            storage.layout.desktop / "models.json",
            ListedModels,
            ListedModels.model_construct(),
        )


class NetworkFile(RecordFile[Network]):
    cost_of_setting_aside = marked("The system's proxy and certificates are used.")
    may_hold_secrets = True

    def __init__(self, storage: Storage) -> None:
        super().__init__(
            storage, storage.layout / "desktop/network.json", Network, Network.model_construct()
        )


class RefusalsFile(RecordFile[Refusals]):
    cost_of_setting_aside = marked("You are asked again about what you said no to.")

    def __init__(self, storage: Storage) -> None:
        super().__init__(
            storage, storage.layout.desktop / "refusals.json", Refusals, Refusals.model_construct()
        )
