"""This module keeps a request from a local server that would cut it in silence."""

from contextlib import closing, suppress

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.models.tokens import estimate_uncounted
from kxen_desktop.language import tr
from kxen_desktop.providers.client import ModelClient
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.local_servers import LoadedContext
from kxen_desktop.providers.request import Endpoint, Request
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.endpoints import is_local

_SMALLEST_DEFAULT = 4_096  # What fits in this needs no question of a server that is not known.
_ROOM_TO_ANSWER = 256
_POOR_ESTIMATE = 1.2  # Code has more tokens than its length suggests.


class LocalContexts:
    def __init__(self, root: DataRoot) -> None:
        self._root = root
        self._cuts: dict[str, bool] = {}  # By address, once it has been asked.

    def look(
        self, model: ModelRef, endpoint: Endpoint, cancel: CancelToken
    ) -> LoadedContext | None:
        """Ask the server afresh, since the user may have loaded the model anew.

        This costs nothing.
        """
        if not is_local(endpoint.base_url):
            return None
        stall_seconds = self._root.preferences.read_or_empty().stall_timeout_seconds
        with closing(ModelClient(endpoint, cancel, stall_seconds)) as client:
            try:
                found = client.loaded_context(model.model)
            except ModelError:  # The request itself will say what is wrong.
                return None
        self._cuts[endpoint.base_url] = found is not None
        return found

    def refresh(
        self, model: ModelRef, endpoint: Endpoint, cancel: CancelToken
    ) -> LoadedContext | None:
        """Look, unless the server is known to be of another kind, and remember the size."""
        if not self._cuts.get(endpoint.base_url, True):
            return None
        found = self.look(model, endpoint, cancel)
        if found and found.tokens:
            with suppress(KxenError):
                self._root.settings.remember_limits(model.provider, {model.model: found.tokens})
        return found

    def check_fits(
        self, model: ModelRef, endpoint: Endpoint, request: Request, cancel: CancelToken
    ) -> None:
        if not (is_local(endpoint.base_url) and self._cuts.get(endpoint.base_url, True)):
            return
        uncounted = int(estimate_uncounted(request) * _POOR_ESTIMATE)
        needed = request.counted[1] + uncounted + _ROOM_TO_ANSWER
        is_known = model.provider == "ollama" or endpoint.base_url in self._cuts
        if needed <= _SMALLEST_DEFAULT and not is_known:
            return
        found = self.refresh(model, endpoint, cancel)
        if found and found.tokens and needed > found.tokens:
            sizes = tr(
                "It needs about {needed:,} tokens, and the model is loaded with {tokens:,}.",
                needed=needed,
                tokens=found.tokens,
            )
            raise ModelError(Problem.CONTEXT_TOO_SMALL, f"{sizes} {tr(found.server.value)}")
