import pytest

from kxen_desktop.store.sessions.titles import readable, title_for


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Add a progress bar to the comm", "Add a progress bar to the…"),
        ("Add a progress bar to the CLI ", "Add a progress bar to the CLI…"),
        ("Why is this test so very slow?", "Why is this test so very slow?"),
        ("src/kxen/core/session/append.r", "src/kxen/core/session/append.r…"),
        ("修复 " + "结账" * 13 + "页", "修复 " + "结账" * 13 + "页…"),
        ("Short", "Short"),
        ("新会话", "New session"),
        ("分支: 新会话", "Branch: New session"),
        ("重新生成: Add a progress bar to th", "Regenerated: Add a progress bar to…"),
        ("编辑分支: 分支: Tidy up", "Edit: Tidy up"),
        ("[cron cron_1] Check", "Scheduled: Check"),
    ],
)
def test_a_stored_title_is_shown_cut_between_words_and_without_markers(stored, shown):
    assert readable(stored) == shown


def test_a_whole_title_of_the_cut_length_loses_no_word(root, session):
    title = "Fix the bug in parser.py today"
    assert readable(root.sessions.rename(session, title).title) == title


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("\n## Plan the release\nDetails", "Plan the release"),
        ("word " * 40, "word " * 13 + "word…"),
        ("```\n```", ""),
    ],
)
def test_a_title_is_the_first_line(message, title):
    assert title_for(message) == title
