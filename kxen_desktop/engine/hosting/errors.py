"""These errors say why a hosted agent gave no answer."""

import re

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr

_NEEDS_SIGN_IN = -32000
_NO_SUCH_SESSION = re.compile(r"\b(thread|session) not found", re.IGNORECASE)


class AgentRefused(KxenError):
    """This error is one that the agent sent, so it is still running."""

    def __init__(self, name: str, code: int, said: str) -> None:
        self.needs_sign_in, self.said = code == _NEEDS_SIGN_IN, said
        self.has_lost_session = bool(_NO_SUCH_SESSION.search(said))
        advice = tr("Sign in to it in Settings → Agents.") * self.needs_sign_in
        super().__init__(f"{tr('{name} says: {said}', name=name, said=said)}\n{advice}".strip())


class AgentEnded(KxenError):
    def __init__(self, name: str, cause: str, last_output: str) -> None:
        said = tr("{name} has ended unexpectedly. The next message starts it again.", name=name)
        quote = f"{tr('The end of its error output:')}\n{last_output}" * bool(last_output)
        super().__init__(f"{said} {cause}".strip() + f"\n{quote}".rstrip())
