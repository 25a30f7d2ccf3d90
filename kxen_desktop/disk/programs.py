"""How other programs are started."""

import subprocess
import sys
from typing import Any


def apart() -> dict[str, Any]:
    """Options for Popen: in a process group of its own, and with no console window."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}
