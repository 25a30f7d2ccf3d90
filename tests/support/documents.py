"""These are real images and PDFs, made in memory."""

from io import BytesIO

from PIL import Image

SCAN = object()


def picture(size=(40, 30), kind="PNG", mode="RGB", colour="red", **options):
    Image.new(mode, size, colour).save(buffer := BytesIO(), kind, **options)
    return buffer.getvalue()


def pdf(*pages, locked=False):
    """Each page is its text, or SCAN for one that holds only a red image."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]
    objects.append(b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for page in pages:
        if page is SCAN:
            drawn = b"600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /RGB /BPC 8 /F /AHx ID ff0000> EI"
        else:
            lines = b"".join(b"(%s) ' " % it.encode() for it in page.splitlines())
            drawn = b"BT /F 10 Tf 12 TL 20 780 Td %s ET" % lines
        objects.append(b"<</Length %d>>stream\n%s\nendstream" % (len(drawn), drawn))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>>>>>" % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % (5 + 2 * it) for it in range(len(pages)))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    data, places = b"%PDF-1.4\n", b""
    for number, body in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    lock = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % (
        (b"ab" * 32,) * 2
    )
    size = len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n%s" % (size, places)
    trailer = b"trailer\n<</Size %d/Root 1 0 R%s>>\n" % (size, lock * locked)
    return data + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data)
