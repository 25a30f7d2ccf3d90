"""These sentences tell the user how a command would run."""

from kxen_desktop.language import tr
from kxen_desktop.tools.interface import Sandboxing


def writes_only_in_words() -> str:
    return tr(
        "The sandbox limits only where a command writes. It can read all your files, secrets "
        "included, and reach the network. It can also write to shares, FAT disks, LocalLow and "
        "the folders of other confined commands."
    )


def sandbox_in_words(sandbox: Sandboxing) -> str:
    if sandbox.missing:
        return f"{tr('It runs with your rights, in no sandbox.')} {sandbox.missing}"
    if sandbox.outside:
        return tr("It asks to run outside the sandbox, with all your rights.")
    more = [tr("It asks for the network.")] * sandbox.network
    more += [tr("It asks to write to {folder}.", folder=sandbox.folder)] * bool(sandbox.folder)
    if sandbox.is_writes_only:
        more.append(writes_only_in_words())
    else:
        more.append(
            tr("Otherwise it stays in the sandbox.") if more else tr("It runs in the sandbox.")
        )
    if names := sandbox.beyond_rewind:
        more.append(tr("It can change {names}, which is too large for a rewind.", names=names))
    return " ".join(more)
