"""This module gets embeddings, and pays for each once.

After a failure none is asked for until the user acts.
"""

import hashlib
import threading

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.background import BackgroundWork
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.metering import Meter, PaidCall, Spending
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.embeddings import url_and_model
from kxen_desktop.providers.events import Embedded, Event
from kxen_desktop.providers.request import EmbeddingRequest, Endpoint
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.knowledge.vectors import MOST_VECTORS, Vector, VectorCache, cosine
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import Embedding
from kxen_desktop.store.usage.records import EMBEDDING_SCOPE

_BATCH = 64
_MOST_DOCUMENTS = MOST_VECTORS // 2  # More would push each other out, and be paid for again.


@frozen
class EmbeddingsChanged(Change):
    """This event says that the embeddings have failed, or are being tried again."""


@frozen
class Space:
    """A Space is a cache with its way of making keys, and the scope that pays to fill it."""

    settings: Embedding
    cache: VectorCache
    key_start: str
    scope: str

    def key(self, text: str) -> str:
        return hashlib.sha256(f"{self.key_start}{text}".encode()).hexdigest()

    def known(self, texts: list[str]) -> dict[str, Vector]:
        by_key = {self.key(it): it for it in texts}
        return {by_key[key]: vector for key, vector in self.cache.get(by_key).items()}

    def nearness(self, queries: list[str], documents: list[str]) -> dict[str, float]:
        """Return each document's nearness to the first query that has a vector.

        Documents without a vector are left out.
        """
        known = self.known([*queries, *documents])
        query = next((known[it] for it in queries if it in known), None)
        return {it: cosine(query, known[it]) for it in documents if it in known} if query else {}


class Embeddings:
    def __init__(
        self, root: DataRoot, models: Models, meter: Meter, background: BackgroundWork
    ) -> None:
        self._root = root
        self._models = models
        self._meter = meter
        self._background = background
        self._filling = threading.Lock()
        self._failed: tuple[Embedding, str] | None = None

    def failure(self) -> str:
        failed = self._failed
        return failed[1] if failed and failed[0] == self._root.settings.config().embedding else ""

    def try_again(self) -> None:
        self._failed = None
        self._root.feed.publish(EmbeddingsChanged())

    def of_knowledge(self) -> Space | None:
        if not (settings := self._root.settings.config().embedding).provider:
            return None
        url, model = url_and_model(settings)
        start = f"{settings.provider}\0{model}\0{url}\0"
        return Space(settings, self._root.knowledge.vectors, start, EMBEDDING_SCOPE)

    def of_files(self, directory: str, session_id: str) -> Space | None:
        config = self._root.settings.config()
        if not (config.embedding.provider and config.composer_suggestions.semantic):
            return None
        start = f"{config.embedding.provider}:{url_and_model(config.embedding)[1]}:"
        cache = self._root.knowledge.vectors_of_files(directory)
        return Space(config.embedding, cache, start, session_id)

    def warm(self, space: Space, texts: list[str]) -> None:
        """Returns at once."""
        self._background.start(lambda cancel: self.fill(space, texts, cancel))

    def fill(self, space: Space, texts: list[str], cancel: CancelToken) -> None:
        with self._filling:
            if self.failure():
                return
            try:
                texts = list(dict.fromkeys(filter(str.strip, texts)))[:_MOST_DOCUMENTS]
                known = space.known(texts)
                missing = [it for it in texts if it not in known]
                for start in range(0, len(missing), _BATCH):
                    self._pay_for(space, missing[start : start + _BATCH], cancel)
            except KxenError as error:
                self._failed = space.settings, str(error)
                self._root.feed.publish(EmbeddingsChanged())

    def _pay_for(self, space: Space, texts: list[str], cancel: CancelToken) -> None:
        url, name = url_and_model(space.settings)
        model, events = ModelRef(provider=space.settings.provider, model=name), list[Event]()
        key = self._models.key_of(
            model, required=not space.settings.base_url and model.provider != "ollama"
        )
        endpoint = Endpoint(
            model.provider, "openai", url, key, network=self._root.settings.network.read()
        )
        call = PaidCall(space.scope, model, endpoint, EmbeddingRequest(name, url, texts))
        self._meter.call(call, events.append, cancel, Spending())
        (vectors,) = (it.vectors for it in events if isinstance(it, Embedded))
        space.cache.add(dict(zip(map(space.key, texts), vectors, strict=True)))


def fused(scores: list[float], nearness: list[float | None]) -> list[int]:
    """Return positions, best first, by their rank in each order.

    What neither order supports is left out.
    """
    by_words = sorted((at for at, it in enumerate(scores) if it > 0), key=lambda at: -scores[at])
    near = {at: it for at, it in enumerate(nearness) if it is not None}
    # Models differ in what a cosine means, so only those above the usual one count.
    usual = sum(near.values()) / len(near) if len(near) > 1 else 0.3
    by_meaning = sorted((at for at in near if near[at] > max(usual, 0)), key=lambda at: -near[at])
    total: dict[int, float] = {}
    for order in (by_words, by_meaning):
        for rank, at in enumerate(order):
            total[at] = total.get(at, 0) + 1 / (10 + rank)
    return sorted(total, key=lambda at: -total[at])
