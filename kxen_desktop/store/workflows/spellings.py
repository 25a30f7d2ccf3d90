"""A call's key holds its script's exact text, which an editor changes just by saving the file."""


def is_same_script(one: str, other: str) -> bool:
    return _bare(one) == _bare(other)


def spellings_of(script: str, earlier: str = "") -> list[str]:
    """Return the script as given, and then each way in which it may have been saved before."""
    bare = _bare(script)
    usual = [(bare + end).replace("\n", it) for it in ("\n", "\r\n") for end in ("\n", "")]
    ends_kept = script.replace("\r\n", "\n")
    others = [earlier] * is_same_script(script, earlier)
    return list(
        dict.fromkeys([script, *others, ends_kept, ends_kept.replace("\n", "\r\n"), *usual])
    )


def _bare(script: str) -> str:
    """JavaScript reads every line end alike, even inside a template."""
    return script.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
