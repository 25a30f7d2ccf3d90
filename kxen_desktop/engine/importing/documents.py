"""No part of a message can hold a PDF, so one is kept as a file in its session's folder."""

import base64
import hashlib
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from kxen_desktop.store.base.storage import Storage

_DAMAGED = "[The PDF {} is damaged in the transcript.]"  # English
_UNSEEN = "[The PDF {} was attached here. It is left out, so you cannot see it.]"  # English


def keep_document(storage: Storage, folder: Path, name: str, data: str) -> list[dict[str, Any]]:
    """Return the parts that tell the user and the model of it."""
    try:
        content = base64.b64decode(data)
    except ValueError:
        return [{"type": "context", "text": _DAMAGED.format(name)}]
    stem = re.sub(r"\W+", "-", PureWindowsPath(name).stem)[:40] or "document"
    path = folder / f"imported-{stem}-{hashlib.sha256(content).hexdigest()[:8]}.pdf"
    storage.save(path, content)
    return [
        {"type": "context_sources", "items": [{"type": "file", "path": str(path)}]},
        {"type": "context", "text": _UNSEEN.format(name or path.name)},
    ]
