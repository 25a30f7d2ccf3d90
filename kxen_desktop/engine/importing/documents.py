"""This module keeps a PDF in its session's folder, since no message part can hold one."""

import base64
import hashlib
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.sessions.attachments import pdf_context
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.tools.media.pdf import PagesWanted, read_pdf

_DAMAGED = "[The PDF {} is damaged in the transcript.]"  # English
_UNSEEN = "[The PDF {} was attached here. You cannot see it: {}.]"  # English


def keep_document(storage: Storage, folder: Path, name: str, data: str) -> list[dict[str, Any]]:
    """Return the parts that name the file to the user, and give its pages to the model."""
    try:
        content = base64.b64decode(data)
    except ValueError:
        return [{"type": "context", "text": _DAMAGED.format(name)}]
    stem = re.sub(r"\W+", "-", PureWindowsPath(name).stem)[:40] or "document"
    path = folder / f"imported-{stem}-{hashlib.sha256(content).hexdigest()[:8]}.pdf"
    storage.save(path, content)
    source = {"type": "context_sources", "items": [{"type": "file", "path": str(path)}]}
    try:
        excerpt = read_pdf(content, PagesWanted(), CancelToken())
    except Invalid as cause:
        return [source, {"type": "context", "text": _UNSEEN.format(name or path.name, cause)}]
    return [
        source,
        {"type": "context", "text": pdf_context(name or path.name, excerpt)},
        *({"type": "image", "media_type": it.media_type, "data": it.data} for it in excerpt.images),
    ]
