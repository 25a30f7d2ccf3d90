import pytest

from tests.support.model_server import ModelServer, Page


@pytest.fixture
def fetch(call, server):
    def run(html):
        server.pages["/v1/page"] = Page(html.encode())
        return call("webfetch", url=f"{server.url}/page")

    return run


def test_a_page_comes_as_text_and_each_host_of_a_redirect_is_asked_about(
    call, refusal, server, answers
):
    other = ModelServer()
    html = "<meta charset=gbk><script>hidden()</script><h1>标题</h1><p>See <a href='/b'>this</a>"
    other.pages["/v1/page"] = Page(html.encode("gbk"))
    server.pages["/v1/go"] = Page(headers={"Location": f"{other.url}/page"}, status=302)
    answers += [True, False]
    assert "denied" in refusal("webfetch", url=f"{server.url}/go")
    assert other.requests == []
    assert call("webfetch", url=f"{server.url}/go") == f"# 标题\n\nSee [this]({other.url[:-3]}/b)"
    assert [it.subject for it in answers.asked[2:]] == [
        f"webfetch {it.url[7:-3]}" for it in (server, other)
    ]
    other.close()


def test_a_fetch_has_limits(call, refusal, server):
    server.pages |= {
        "/v1/big": Page(b"x " * 5_000_000),
        "/v1/image": Page(b"x", {"Content-Type": "image/png"}),
        "/v1/loop": Page(headers={"Location": "/v1/loop"}, status=302),
    }
    big = call("webfetch", url=f"{server.url}/big")
    assert (len(big) < 30_000, big.endswith("left out)")) == (True, True)
    assert "not text" in refusal("webfetch", url=f"{server.url}/image")
    assert "too many" in refusal("webfetch", url=f"{server.url}/loop")
    assert "not an http" in refusal("webfetch", url="file:///a")


def test_a_page_keeps_its_title_and_code_and_loses_what_is_not_seen(fetch):
    text = fetch(
        "<title>Guide</title><style>a{}</style><svg><text>no</text></svg><noscript>no</noscript>"
        "<p>a_b * <a href='#top'>top</a> <img src='data:image/png;base64,AAAA' alt=chart>"
        "<pre>if a:\n    b</pre><ul><li>one<li>two</ul>"
    )
    assert text == "Guide\n\na_b * top chart\n\n```\nif a:\n    b\n```\n\n- one\n- two"


@pytest.mark.parametrize(
    "start",
    ["<div>" * 50_000, "<b>" * 50_000, "<table><td>" * 5_000, "<![x]>", "<a href='http://['>"],
    ids=lambda it: it[:8],
)
def test_deep_or_broken_markup_is_read(fetch, start):
    assert "words" in fetch(start + "words")
