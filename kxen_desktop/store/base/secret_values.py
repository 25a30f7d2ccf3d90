"""This module tells a secret by its name or by its shape."""

import re
from functools import lru_cache
from itertools import pairwise

_NAME = re.compile(
    r"(?<![a-z])(?:key|keys|pat|pw|pass|pwd(?<=.pwd)|dsn|jwt|auth|creds?|bearer|session|webhook)(?![a-z])"
    r"|(?:api|access|private|license|master|signing)key|token(?!izer|s(?![a-z]))|secret|passw"
    r"|passphrase|credential|authorization|cookie|connection[-_]?string",
    re.IGNORECASE,
)
# These say where something is, or belong to the desktop.
_NO_SECRET = re.compile(
    r"^(?:XDG|DBUS|DESKTOP|KDE|GNOME|GDM|SESSION|TERM|ITERM|WT|SECURITYSESSION|GIT_CONFIG_KEY)_"
    r"|_(?:SOCK|FILE|DIR|PATH|HOME)$",
    re.IGNORECASE,
)
_PASSWORD = re.compile(r"://[^/@\s:]*:([^@\s/]+)@|(?:[?&;]|^)(?:password|pwd)=([^&;\s]+)", re.I)
_ISSUED = re.compile(
    r"(?<![\w/.-])(?:sk[-_]|rk_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|gsk_|xai-"
    r"|AIza|AKIA|ASIA|eyJ)[\w.-]{16,}|PRIVATE KEY-----"
)
_LABELLED = re.compile(
    r"""(?<![\w-])([\w-]++)"?(?:=|: *(?!//))"?(?:Bearer |Basic )?([^&"\s/][^&"\s]*)"""
)
_NOT_ITS_VALUE = re.compile(r"^--no-|[-_](?:file|path|dir)$", re.IGNORECASE)


def is_secret_label(name: str) -> bool:
    """Return whether a variable, header, option or parameter of that name holds a secret."""
    return bool(_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))


def passwords_in(text: str) -> list[str]:
    return [it[1] or it[2] for it in _PASSWORD.finditer(text)]


def has_secret_shape(value: str) -> bool:
    return bool(_ISSUED.search(value) or _PASSWORD.search(value))


@lru_cache(1024)
def is_secret_variable(name: str, value: str) -> bool:
    is_path = bool(re.match(r"[A-Za-z]:\\|[/~][\w./ -]*\.\w+$", value))
    is_named_so = is_secret_label(name) and not (_NO_SECRET.search(name) or is_path)
    return is_named_so or has_secret_shape(value)


def is_random(text: str) -> bool:
    return bool(re.fullmatch(r"(?=.*\d)[\w+=-]{24,}", text))


def secrets_in_words(words: list[str]) -> list[str]:
    """Return the secrets in a command's arguments, or in an address."""
    found = []
    for before, word in pairwise(["", *words]):
        is_option = (
            before.startswith("-") and "=" not in before and not _NOT_ITS_VALUE.search(before)
        )
        if is_option and is_secret_label(before) and not word.startswith("-"):
            found.append(word)
        found += [it[2] for it in _LABELLED.finditer(word) if is_secret_label(it[1])]
        found += passwords_in(word) + [it[0] for it in _ISSUED.finditer(word)]
        if word.startswith(("http://", "https://")):
            found += filter(is_random, re.split(r"[/?&=]", word.partition("//")[2]))
    return [it for it in dict.fromkeys(found) if it and "${" not in it]
