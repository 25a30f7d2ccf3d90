"""This module lists the model servers that people commonly run on their own computer."""

from kxen_desktop.engine.models.connect import Connection
from kxen_desktop.frozen import frozen


@frozen
class UsualServer:
    name: str
    connection: Connection
    processes: tuple[str, ...] = ()  # In lower case, and without `.exe`.


LOCAL_SERVERS = (
    UsualServer("Ollama", Connection("ollama"), ("ollama",)),
    UsualServer(
        "LM Studio",
        Connection(None, name="lm-studio", base_url="http://localhost:1234/v1"),
        ("lm studio", "lm-studio", "llmster"),  # English
    ),
    # Its process proves nothing, since other programs start it on ports of their own.
    UsualServer(
        "llama.cpp", Connection(None, name="llama-cpp", base_url="http://localhost:8080/v1")
    ),
)
