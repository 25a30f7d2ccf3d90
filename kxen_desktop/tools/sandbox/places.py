"""This module knows the user's secret stores, and the folders of a workspace's commands."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

from kxen_desktop.log.files import log_path
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.workspace import SECRETS_IN_HOME

_TEMP_SECONDS = 7 * 86_400
_MOVED_BY = {".config/": "XDG_CONFIG_HOME", ".local/share/": "XDG_DATA_HOME"}
_CACHES = {
    "XDG_CACHE_HOME": "",
    "CCACHE_DIR": "ccache",
    "GOCACHE": "go-build",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "YARN_CACHE_FOLDER": "yarn",
    "npm_config_cache": "npm",
}
# These keep installed programs among the caches, so they are told where those still are.
_INSTALLED_IN_CACHE = {
    "COREPACK_HOME": "node/corepack",
    "HF_HOME": "huggingface",
    "PLAYWRIGHT_BROWSERS_PATH": "ms-playwright",
    "POETRY_VIRTUALENVS_PATH": "pypoetry/virtualenvs",
    "PUPPETEER_CACHE_DIR": "puppeteer",
}


def own_folders() -> Path:
    return platformdirs.user_cache_path("kxen-desktop", appauthor=False).resolve() / "commands"


def own_folder(workspace: Path) -> Path:
    """Make the folder that holds the workspace's `cache` and `tmp`, and clear out the old."""
    folder = own_folders() / hashlib.sha256(os.fsencode(workspace)).hexdigest()[:16]
    for name in ("cache", "tmp"):
        (folder / name).mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    (folder / "empty").touch()
    temp = folder / "tmp"
    with suppress(OSError):
        # On Windows a command can turn it into a junction, and the user's files would be cleared.
        for entry in temp.iterdir() if temp.resolve() == temp else ():
            if entry.lstat().st_mtime < time.time() - _TEMP_SECONDS:
                is_folder = entry.is_dir() and not entry.is_symlink()
                shutil.rmtree(entry, ignore_errors=True) if is_folder else entry.unlink()
    return folder


def with_own_caches(environment: dict[str, str], cache: Path) -> dict[str, str]:
    usual = Path(environment.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    installed = {
        name: str(usual / it) for name, it in _INSTALLED_IN_CACHE.items() if (usual / it).exists()
    }
    return installed | environment | {name: str(cache / it) for name, it in _CACHES.items()}


def secret_stores(root: DataRoot) -> list[Path]:
    home = Path.home()
    named = [Path(os.environ[it]) for it in ("XAUTHORITY", "KUBECONFIG") if os.environ.get(it)]
    ours = [*root.private.roots, *root.layout.only_read, home / ".agents/kxen", log_path().parent]
    ours += root.backups.hidden_folders()
    moved = tuple(os.environ.get(it) for it in _MOVED_BY.values())
    return [*ours, *named, *_secrets_in(home, moved), own_folders()]


@lru_cache(4)
def _secrets_in(home: Path, moved: tuple[str | None, ...]) -> list[Path]:
    named = []
    for name in SECRETS_IN_HOME:
        named.append(home / name)
        folders = zip(_MOVED_BY, moved, strict=True)
        named += [Path(to, name[len(it) :]) for it, to in folders if to and name.startswith(it)]
    return named
