"""This module knows the files that usually hold secrets. None is sent without approval."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kxen_desktop.disk.filesystem import FileSystem

_NAME = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-][^/]*)? | [^/]*\.env | \.envrc | \.dev\.vars | \.flaskenv
        | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|s3cfg|boto)
        | \.my\.cnf | \.dockercfg | kubeconfig | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*
        | \.?(?:credentials|secrets?)(?:\.[\w-]+)?\.(?:json|ya?ml|toml|ini|csv|txt|properties)
        | \.?credentials | \.secrets | (?:service[-_]?account|client_secret)[^/]*\.json
        | [^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(?:\.backup)?)
    )$|(?:^|/)\.(?:(?:ssh|aws|azure|gnupg|kube)/|docker/config\.json$)""",
    re.IGNORECASE | re.VERBOSE,
)
_EXAMPLE = re.compile(r"[._-](?:example|sample|template|dist)(?:\.\w+)?$", re.IGNORECASE)
_PRIVATE_KEY = re.compile(
    rb'(?:^|"private_key"\s*:\s*")-----BEGIN [A-Z ]*PRIVATE KEY', re.MULTILINE
)
_LOGIN = re.compile(
    rb'"(?:\w*key|\w*token|access|refresh|http-basic|[\w-]+-oauth)"\s*:\s*(?:\{|"[^"\s]{16})', re.I
)
_START_BYTES = 4096


@lru_cache(4096)
def is_secret_name(name: str) -> bool:
    return bool(_NAME.search(name.replace("\\", "/"))) and not _EXAMPLE.search(name)


def holds_secrets(fs: FileSystem, path: Path) -> bool:
    """Judge a file by its name, by the name that a link leads to, and by how it begins."""
    with suppress(OSError, ValueError):
        if (stamp := fs.stamp(path)) is None or stamp.is_folder:
            return False
        if is_secret_name(str(path)) or is_secret_name(str(fs.resolve(path))):
            return True
        if stamp.size:  # A pipe has no size, and would hang.
            with fs.open(path) as file:
                return starts_with_secrets(path.name, file.read(_START_BYTES))
    return False


def starts_with_secrets(name: str, content: bytes) -> bool:
    start = content[:_START_BYTES]
    is_login = name == "auth.json" and _LOGIN.search(start)  # Or it is a translation.
    return bool(is_login or _PRIVATE_KEY.search(start))
