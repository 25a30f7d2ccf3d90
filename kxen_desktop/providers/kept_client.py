"""This module keeps a secure connection open between the rounds of a turn.

A new one takes two round trips to the provider, which is longer than all the rest of a round.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from kxen_desktop.cancel import CancelToken
from kxen_desktop.providers.client import ModelClient
from kxen_desktop.providers.request import Endpoint


class KeptClient:
    """A KeptClient serves one request at a time."""

    def __init__(self) -> None:
        self._idle: tuple[object, ModelClient] | None = None

    @contextmanager
    def lent(
        self, endpoint: Endpoint, cancel: CancelToken, stall_seconds: float
    ) -> Iterator[ModelClient]:
        terms = endpoint, cancel, stall_seconds
        if self._idle and self._idle[0] == terms:
            client, self._idle = self._idle[1], None
        else:
            self.close()
            is_secure = endpoint.base_url.startswith("https:")
            client = ModelClient(endpoint, cancel, stall_seconds, stays_open=is_secure)
        try:
            yield client
        except BaseException:
            client.close()
            raise
        if client.make_ready_for_another():
            self._idle = terms, client
        else:
            client.close()

    def close(self) -> None:
        if idle := self._idle:
            self._idle = None
            idle[1].close()
