"""A model streams eight replies of 2,000 tokens at 200 a second, until its input closes."""

import os
import sys
from pathlib import Path

import history

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.sessions.records import Compaction
from tests.support.model_server import Finish, Hold, ModelServer

root, server = Path(os.environ["KXEN_DATA_DIR"]), ModelServer()
(root / "config.toml").write_text(
    '[roles.chat]\nprovider = "custom:a"\nmodel = "m"\n'
    f'[custom_providers.a]\nbase_url = "{server.url}"\nmodels = ["m"]\n'
    "[limits]\nglobal_concurrent = 8\n"
)
# So long a session has been compacted.
newest = (root / "sessions/ses_long.jsonl").read_bytes().rsplit(b"\n", 40)[1]
summary = Compaction(upto_message_id=newest.split(b'"')[3].decode(), summary="…", created_at=1)
(root / "sessions/ses_long.compact.json").write_bytes(pretty(summary))

breaks = {0: "\n\n## ", 5: "\n\n", 80: "\n\n- ", 95: "\n- ", 120: "\n\n```py\n", 199: "\n```\n"}
tokens = [breaks.get(it % 200, " " if it % 10 else "\n") + history.words(1) for it in range(2000)]
for _ in range(8):
    server.script(*(step for it in tokens for step in (it, Hold(0.0048))), Finish(9000, 2000))
print("ready", flush=True)
sys.stdin.read()
