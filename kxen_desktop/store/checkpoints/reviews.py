"""This module keeps how far a review has got, in `sessions/<id>/desktop/review.json`."""

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.records import OwnRecord, Record, UInt
from kxen_desktop.store.base.session_files import SessionFiles


class LineComment(Record):
    path: str
    line: UInt
    is_removed: bool = False  # `line` then counts in the earlier text.
    quote: str  # The line as it was when the comment was written.
    text: str


class ReviewNotes(OwnRecord):
    comments: list[LineComment] = Field(default_factory=list)  # These are not sent yet.
    kept: list[str] = Field(default_factory=list)  # The keys of hunks, oldest first.
    committed: dict[str, str] = Field(default_factory=dict)  # Each file's blob at its last commit.


class Reviews(SessionFiles[ReviewNotes]):
    file_name = "review.json"
    cost_of_setting_aside = marked("The comments that you have not sent are no longer shown.")
