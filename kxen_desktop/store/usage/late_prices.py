"""This module keeps prices for spending that was recorded without one.

They are in `desktop/late-prices.json`.

kxen, imports and earlier releases record no price. Their spending keeps the one at which it was
first shown.
"""

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.records import Tariff


class KeptTariffs(OwnRecord):
    tariffs: dict[str, Tariff] = Field(default_factory=dict)  # By "<day> <provider> <model>".


class LatePrices(RecordFile[KeptTariffs]):
    cost_of_setting_aside = marked("Calls that recorded no price get today's prices.")

    def __init__(self, storage: Storage) -> None:
        path = storage.layout.desktop / "late-prices.json"
        super().__init__(storage, path, KeptTariffs, KeptTariffs.model_construct())

    def keep(self, tariffs: dict[str, Tariff]) -> None:
        """A tariff that is there already stays."""
        self.update(lambda kept: kept.model_copy(update={"tariffs": tariffs | kept.tariffs}))
