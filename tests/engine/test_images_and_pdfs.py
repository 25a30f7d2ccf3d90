import base64
import json
from io import BytesIO

import pytest
from PIL import Image

from kxen_desktop.cli.main import main
from kxen_desktop.engine.importing.documents import keep_document
from kxen_desktop.engine.sessions.attachments import NotAttached
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.tools.media import pdf as pdf_reader
from kxen_desktop.tools.media.images import fit_image
from tests.support.data import calls, connect
from tests.support.documents import SCAN, pdf, picture
from tests.support.model_server import Call


def opened(image):
    return Image.open(BytesIO(base64.b64decode(image.data)))


@pytest.fixture
def attach(root, engine, session, workspace):
    def run(content):
        (path := workspace / "a.pdf").write_bytes(content)
        return engine.attachments.reference(root.sessions.meta(session).directory, path)

    return run


def test_an_image_is_changed_only_if_a_provider_might_refuse_it():
    assert base64.b64decode(fit_image(small := picture(kind="JPEG")).data) == small
    assert opened(fit_image(picture((4000, 1000)))).size == (2000, 500)
    assert opened(fit_image(picture((9000, 1)))).size == (2000, 1)
    assert opened(fit_image(picture(kind="JPEG", mode="CMYK"))).mode == "RGB"
    grey = picture(kind="TIFF", mode="I;16", colour=0x8000)
    assert opened(fit_image(grey)).getpixel((0, 0)) == (128, 128, 128)
    (turned := Image.Exif())[0x0112] = 6
    assert opened(fit_image(picture(kind="JPEG", exif=turned))).size == (30, 40)


def test_a_png_with_a_broken_optional_chunk_is_mended():
    broken = picture(dpi=(72, 72)).replace(b"pHYs\0", b"pHYs\1")
    assert base64.b64decode(fit_image(broken).data) == picture()


@pytest.mark.parametrize("case", ["text", "cut", "other kind", "vast"])
def test_a_bad_image_is_refused(case):
    content = {
        "text": lambda: b"<svg/>",
        "cut": lambda: picture((900, 900))[:200],
        "other kind": lambda: picture(kind="EPS"),
        "vast": lambda: picture((12_000, 12_000), mode="1", colour=0),
    }[case]()
    with pytest.raises(Invalid, match="damaged, too large"):
        fit_image(content)


def test_read_shows_an_image_to_the_model(use, server, workspace):
    (workspace / "a.PNG").write_bytes(content := picture())
    assert use(Call("read", path="a.PNG")) == "[image a.PNG]"
    assert base64.b64encode(content).decode() in json.dumps(server.chats[-1].body)


def test_read_gives_text_by_page_and_scans_as_images(root, session, use, workspace):
    (workspace / "a.pdf").write_bytes(pdf("One\nTwo", SCAN, "", *[f"P{it}" for it in range(4, 31)]))
    first = use(Call("read", path="a.pdf"))
    assert first.startswith(
        "--- page 1 of 30 ---\nOne\nTwo\n\n--- page 2 of 30 ---\n(This page is given as an image.)"
        "\n\n--- page 3 of 30 ---\n(This page is blank.)"
    )
    assert first.endswith("P20\n\n(pages 1 to 20 of 30)")
    (scan,) = map(opened, calls(root, session)[-1].result.attachments)
    assert (scan.size, scan.getpixel((600, 800))[0] > 250) == ((1200, 1600), True)
    assert "P30\n(This page is given" in use(Call("read", path="a.pdf", offset=30, as_images=True))
    assert use(Call("read", path="a.pdf", offset=31)) == "(the PDF has 30 pages)"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf("a", locked=True), "encrypted"), (pdf("a")[:60], "damaged"), (b"text", "not a PDF")],
    ids=["locked", "cut", "text"],
)
def test_a_bad_pdf_is_refused_with_the_cause(use, attach, content, cause):
    with pytest.raises(NotAttached, match=cause):
        attach(content)
    assert cause in use(Call("read", path="a.pdf"))


def test_reading_a_pdf_has_a_time_limit(attach, monkeypatch):
    monkeypatch.setattr(pdf_reader, "PDF_SECONDS", 0)
    with pytest.raises(NotAttached, match="more than 0 seconds"):
        attach(pdf("a"))


def test_user_and_model_are_told_when_a_pdf_does_not_fit(root, session, attach):
    attached = attach(pdf(*[SCAN] * 9, *["text"] * 92))
    assert (attached.name, len(attached.images)) == ("Part of a.pdf", 8)
    assert "page 9 of 101 ---\n(This page's image is left out.)" in attached.content
    assert "(pages 1 to 100 of 101)" in attached.content
    root.drafts.save_attachments(session, [attached])
    assert root.drafts.load_attachments(session) == [attached]


def test_an_imported_pdf_gives_its_pages(root, session):
    data = base64.b64encode(pdf("Sales rose", SCAN)).decode()
    _, context, image = keep_document(
        root.storage, root.sessions.paths(session).desktop, "Q3", data
    )
    assert ("Sales rose" in context["text"], image["media_type"]) == (True, "image/jpeg")


def test_kxenctl_attaches_each_file_or_sends_nothing(
    root, stored, session, server, tmp_path, monkeypatch, capsys
):
    connect(root, server.url)
    root.close()
    files = {"a.pdf": pdf("Sales rose", SCAN), "b.png": picture(), ".env": b"COLOUR=green"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    send = ["session", "send", session, "--text", "See", *(f"--attach={it}" for it in files)]
    assert main([*send, "--attach", "missing.txt"]) == 1
    assert "missing.txt cannot be attached" in capsys.readouterr().err
    assert (list(stored.sessions.messages(session)), server.chats) == ([], [])
    assert main(send) == 0
    kinds = [it.type for it in next(iter(stored.sessions.messages(session))).parts]
    assert kinds == ["text", "context_sources", "context", "image", "image"]
    sent = json.dumps(server.chats[0].body)
    assert ("Sales rose" in sent, "COLOUR=green" in sent, sent.count(";base64,")) == (True, True, 2)
