"""The manual's links lead somewhere, and its references name everything."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from kxen_desktop.store.base.records import Record
from kxen_desktop.store.settings.config import Config, CustomProvider, ProviderLimits, RoleBinding

CHECKOUT = Path(__file__).parents[1]
MANUAL = sorted(CHECKOUT.glob("docs/*.md"))
PAGES = [*sorted(CHECKOUT.glob("*.md")), *MANUAL]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    inline = [it for token in tokens(page) for it in token.children or ()]
    targets = [it.attrGet("href") or it.attrGet("src") for it in inline]
    return [urlsplit(it) for it in targets if it and not urlsplit(it).scheme]


def anchors(page):
    found = tokens(page)
    titles = [found[at + 1].content for at, it in enumerate(found) if it.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", it.lower()).replace(" ", "-") for it in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_every_link_and_anchor_resolves(page):
    def resolves(link):
        target = page.parent / unquote(link.path) if link.path else page
        return target.exists() and (not link.fragment or link.fragment in anchors(target))

    assert [it.geturl() for it in links(page) if not resolves(it)] == []


def test_the_readme_lists_every_page():
    listed = {CHECKOUT / it.path for it in links(CHECKOUT / "README.md")}
    assert [it.name for it in MANUAL if it not in listed] == []


def test_the_command_reference_has_every_command():
    page = (CHECKOUT / "docs/commands.md").read_text("utf-8")
    source = "".join(it.read_text("utf-8") for it in CHECKOUT.glob("kxen_desktop/cli/*.py"))
    names = re.findall(r'\bCommand\(\s*"([a-z -]+)"', source)
    assert "session list" in names
    assert [it for it in names if not re.search(rf"`(kxenctl )?{it}\b", page)] == []


def test_the_settings_reference_has_every_key():
    page = (CHECKOUT / "docs/settings.md").read_text("utf-8")
    tables = [type(it) for _, it in Config() if isinstance(it, Record)]
    tables += [Config, CustomProvider, ProviderLimits, RoleBinding]
    keys = {key for table in tables for key in table.model_fields}
    assert sorted(it for it in keys if not re.search(rf"[`.\[]{it}[`.\]]", page)) == []
