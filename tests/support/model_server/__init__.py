"""A scripted model on loopback that speaks three protocols, and is as strict as a real one.

Its rules come from the providers' own SDKs and documents, never from the product, which they judge.
"""

from .families import FAMILIES, Family
from .received import Received
from .server import ModelServer, obey_the_test, unused_url
from .steps import Call, Drop, Endless, Finish, Hold, Page, Raw, Refuse, Think

__all__ = [
    "FAMILIES",
    "Call",
    "Drop",
    "Endless",
    "Family",
    "Finish",
    "Hold",
    "ModelServer",
    "Page",
    "Raw",
    "Received",
    "Refuse",
    "Think",
    "obey_the_test",
    "unused_url",
]
