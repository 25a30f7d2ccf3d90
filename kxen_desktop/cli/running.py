"""This module runs a command of `kxenctl`, and turns what goes wrong into an exit status."""

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial

from kxen_desktop.cancel import Cancelled
from kxen_desktop.cli import search
from kxen_desktop.cli.command import DONE, FAILED, ROOT_IN_USE, Command, warn, warn_of_notes
from kxen_desktop.cli.completion import completion_script
from kxen_desktop.cli.parser import build_parser
from kxen_desktop.disk.console import use_utf8_output
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.lines import described
from kxen_desktop.log.masking import MASK
from kxen_desktop.log.writer import keeping_log, log_unexpected
from kxen_desktop.store.base.errors import Invalid, RootInUse
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.store.sessions.events import HistoryChanged, SessionRemoved

_log = logging.getLogger(__name__)


def run_command_line(argv: Sequence[str] | None) -> int:
    use_utf8_output()
    parser = build_parser()
    arguments = parser.parse_args(search.as_plain_text(sys.argv[1:] if argv is None else argv))
    if "command" not in arguments:  # Each new shell runs this, so it leaves data and log alone.
        print(completion_script(parser, arguments.shell))
        return DONE
    with keeping_log("kxenctl", debug=arguments.debug):
        status = _status_of(arguments.command, arguments)
        _log.info("`%s` exits with %d", arguments.command.words, status)
        return status


def _status_of(command: Command, arguments: Namespace) -> int:
    try:
        return _run(command, arguments)
    except RootInUse as error:
        warn(error)
        return ROOT_IN_USE
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KxenError, OSError) as error:
        _log.warning("`%s` failed", command.words, exc_info=error)
        warn(error)
    except (KeyboardInterrupt, Cancelled):
        warn("Interrupted.")
    except Exception as error:  # noqa: BLE001 (scripts are promised a cause, not a traceback)
        warn(log_unexpected(error, described(error).splitlines()[-1]))
    return FAILED


def _run(command: Command, arguments: Namespace) -> int:
    root = DataRoot(Layout.locate(os.environ, arguments.data_dir))
    MASK.saved = partial(secrets_of, root)
    cut: set[str] = set()

    def note_removal(change: Change) -> None:
        if isinstance(change, SessionRemoved | HistoryChanged):
            cut.add(change.session_id)

    try:
        if (stamp := root.fs.stamp(root.layout.root)) and not stamp.is_folder:
            raise Invalid(f"The data folder {root.layout.root} is a file.")
        if command.writes:
            root.claim()
            root.recover()
            for finding in root.disk_support.findings():
                warn(f"{finding.headline}. {finding.reason}")
        elif not root.fs.can_write_in(root.layout.root):
            root.open_read_only()
        root.feed.subscribe(note_removal)
        warn_of_notes(root)
        status = command.run(root, arguments)
        sys.stdout.flush()
        root.search.drop_what_left(cut)
        return status
    finally:
        root.close()
