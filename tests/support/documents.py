"""Small files of each document format, written as the programs that make them do."""

import io
import textwrap
import zipfile
import zlib
from email.message import EmailMessage

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

# Headline, day of May 2031, paragraphs.
STORIES = [
    (
        "Dam breaks above Orvela",
        2,
        [
            "The dam above the town of Orvela broke at night and flooded a café and the valley.",
            "Rescuers took two hundred people to a school by boat, the mayor said at dawn.",
        ],
    ),
    (
        "Engineers had warned of cracks",
        14,
        [
            "Engineers had warned of cracks in the wall for three years, say town records.",
            "The water company said it had planned repairs for autumn and will open its files.",
        ],
    ),
    (
        "Mayor resigns over the flood",
        23,
        [
            "The mayor resigned after a meeting at which farmers demanded money for the flood.",
            "Her deputy will lead the council until an election is held at the end of summer.",
        ],
    ),
]
WHOLE = [(title, day, " ".join(body)) for title, day, body in STORIES]


def told(articles):
    """In the form of `WHOLE`."""
    assert {(each.date.year, each.date.month) for each in articles} <= {(2031, 5)}
    return [
        (each.title, each.date.day, " ".join(each.text.removeprefix(f"{each.title}\n").split()))
        for each in articles
    ]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def word_xml(body, styles=""):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped(
        {
            "_rels/.rels": "<Relationships/>",
            "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {space}>{styles}</w:styles>",
        }
    )


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def word(paragraphs):
    return word_xml("".join(f"<w:p>{run(text)}</w:p>" for text in paragraphs))


def rtf(paragraphs):
    text = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in "\\par\n".join(paragraphs))
    return f"{{\\rtf1\\ansi\\ansicpg1252{{\\fonttbl{{\\f0 Arial;}}}}\n{text}\\par}}".encode()


def html(paragraphs):
    return (
        f"<html><body>{''.join(f'<div>{text}</div>' for text in paragraphs)}</body></html>".encode()
    )


def text(paragraphs):
    return "\n\n".join([*paragraphs, ""]).encode()


def pdf(paragraphs, lines_on_a_page=9):
    """Wrapped, with a page number. Pages end wherever they are full."""
    lines = [line for each in paragraphs for line in (*textwrap.wrap(each, 70), "")]
    pages = [lines[at : at + lines_on_a_page] for at in range(0, len(lines), lines_on_a_page)]
    return pdf_of(
        [
            "".join(shown(line, 72, 740 - 14 * row) for row, line in enumerate(page) if line)
            + shown(f"Page {number} of {len(pages)}", 280, 40)
            for number, page in enumerate(pages, 1)
        ]
    )


def shown(line, x, y, size=11):
    return f"BT /F {size} Tf {x} {y} Td <{line.encode('cp1252').hex()}> Tj ET\n"


def pdf_of(streams):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(streams)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(streams)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>",
    ]
    for stream in streams:
        packed = zlib.compress(stream.encode())
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Length %d/Filter/FlateDecode>>\nstream\n%s\nendstream" % (len(packed), packed),
        ]
    content, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, each)
    size = len(objects) + 1
    end = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(content))
    return content + b"xref\n0 %d\n" % size + table + end


def page(story=STORIES[0], credit=None, head="", before="", after="", language="en"):
    title, day, body = story
    if credit is None:
        head += f'<meta property="article:published_time" content="2031-05-{day:02}T10:00+02:00">'
    return (
        f'<!doctype html><html lang="{language}"><head><title>{title}</title>{head}</head>\n'
        f"<body>{before}<article><h1>{title}</h1>{credit or ''}\n"
        f"{''.join(f'<p>{each}</p>' for each in body)}</article>{after}</body></html>"
    )


def mail(story=STORIES[0], date="Fri, 02 May 2031 23:30:00 -0800", markup=True):
    message = EmailMessage()
    message["From"], message["To"] = "The Post <news@post.example>", "reader@inbox.example"
    message["Subject"], message["Date"] = story[0], date
    message.set_content("\n\n".join(textwrap.fill(each, 72) for each in story[2]))
    if markup:
        message.add_alternative(html(story[2]).decode(), subtype="html")
        message.set_boundary("parts")
    return message


def mhtml(markup):
    message = EmailMessage()
    message["Date"] = "Tue, 9 Jan 2035 10:02:00 +0100"
    message.set_content(markup, subtype="html", cte="quoted-printable")
    message.add_related("p { margin: 0 }", subtype="css")
    message.set_boundary("parts")
    return message.as_bytes()


def crawl(*responses, zipped=True):
    """Each response is a status, a type, its content and any more headers."""
    writer = WARCWriter(file := io.BytesIO(), gzip=zipped)
    writer.write_record(writer.create_warcinfo_record("crawl", {"software": "test"}))
    for number, (status, kind, content, *more) in enumerate(responses):
        headers = StatusAndHeaders(status, [("Content-Type", kind), *more], protocol="HTTP/1.1")
        payload = io.BytesIO(content if isinstance(content, bytes) else content.encode())
        url = f"https://post.example/{number}"
        writer.write_record(
            writer.create_warc_record(url, "response", payload, http_headers=headers)
        )
    return file.getvalue()
