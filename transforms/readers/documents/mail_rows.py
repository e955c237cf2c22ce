"""Records from a mail: its own text, and the files that are attached to it."""

import email.utils
import io
import itertools
import re
from email.message import MIMEPart

from chronoglot.transforms.readers.databases.layouts import labelled, names, value_of
from chronoglot.transforms.readers.documents.mime import (
    bytes_of,
    cut_part,
    header,
    parse_message,
    text_of,
)
from chronoglot.transforms.readers.documents.paragraphs import paragraph_rows, unwrapped
from chronoglot.transforms.readers.faults import BadRecordError, DamagedFileError, NotAnArticleError
from chronoglot.transforms.readers.pieces import WHOLE_FILE, Member, Part, Rows
from chronoglot.transforms.readers.records.fields import Extracted, Fields
from chronoglot.transforms.readers.records.markup import html_to_text, is_cut_off
from chronoglot.transforms.readers.streams import Content

_PREFIX = re.compile(r"(?i)^(?:(?:re|fwd?|tr|wg|aw|rv|enc) ?: *)+")
_FROM = names("from de von van da")
_SENT = names("date sent datum gesendet envoyé fecha enviado enviado-el data inviato verzonden")
_SUBJECT = names("subject objet betreff asunto oggetto onderwerp assunto")
_HEADERS = _FROM | _SENT | _SUBJECT | names("to cc bcc reply-to à a an aan para pour")
_OF_A_LIST = re.compile(
    r"(?i)\bunsubscribe\b|view (?:\w+ ){0,3}in (?:your|a) browser|you are receiving this"
    r"|se désabonner|se désinscrire|newsletter abbestellen|darse de baja|darte de baja"
)
_SHORTEST_WRAPPED, _LONGEST_WRAPPED = 50, 100
_LONGEST_NOTE = 400


def mail_rows(file: Content, part: Part, fields: Fields) -> Rows:
    message = parse_message(file)
    cut, body = cut_part(message), message.get_body(("html", "plain"))
    attached = list(_attachments(message, body))
    if body is not None and body is not cut:
        lines = _lines(body, file.given_encoding, is_alone=body is message)
        lines = [each for each in lines if len(each) > _LONGEST_NOTE or not _OF_A_LIST.search(each)]
        if attached and sum(map(len, lines)) < _LONGEST_NOTE:
            yield "text", NotAnArticleError("it is a note that comes with attachments")
        elif not lines:
            raise BadRecordError("the mail has no text; it may be truncated")
        else:
            rows = paragraph_rows(*_article(message, lines, part))
            yield from ((("text" if cut and at == WHOLE_FILE else at), row) for at, row in rows)
    for number, each in enumerate(attached, 1):
        if not any(inner is cut for inner in each.walk()):
            is_mail = each.get_content_type() == "message/rfc822"
            content = next(each.iter_parts()).as_bytes() if is_mail else bytes_of(each)
            name = f"mail {number}.eml" if is_mail else each.get_filename("").rpartition("/")[2]
            yield name, Member(io.BytesIO(content), file.allowance)
    if cut is not None:
        raise DamagedFileError("it is truncated")


def _attachments(message: MIMEPart, body: MIMEPart | None) -> list[MIMEPart]:
    """Pictures are logos and photographs, and a signature is no content."""
    if message.get_content_maintype() == "multipart":
        return [each for inner in message.iter_parts() for each in _attachments(inner, body)]
    kind = message.get_content_type()
    is_file = message.get_filename() and not kind.startswith("image/") and "signature" not in kind
    return [message] if message is not body and (is_file or kind == "message/rfc822") else []


def _lines(body: MIMEPart, encoding: str, is_alone: bool) -> list[str]:
    text = text_of(body, encoding)
    if body.get_content_subtype() == "html":
        if is_alone and "<html" in text.lower() and is_cut_off(text):
            raise DamagedFileError("it is truncated")
        lines = html_to_text(re.sub(r"\s*[\r\n]\s*", " ", text) if "<pre" not in text else text)
        return list(itertools.takewhile(lambda line: line != "--", lines.split("\n")))
    unquoted = (re.sub(r"^(?:> ?)+", "", line).strip() for line in text.splitlines())
    held: list[list[str]] = [[]]
    for line in itertools.takewhile(lambda line: line != "--", unquoted):
        was_wrapped = held[-1] and _SHORTEST_WRAPPED <= len(held[-1][-1]) <= _LONGEST_WRAPPED
        if line and was_wrapped and labelled(line)[0] not in _HEADERS:
            held[-1].append(line)
        else:
            held.append([line] if line else [])
    return [unwrapped(each) for each in held if each]


def _article(message: MIMEPart, lines: list[str], part: Part) -> tuple[list[str], Extracted]:
    """Of a mail that was passed on, only the original: the notes above it are private."""
    sender, sent, subject = (header(message, name) for name in ("From", "Date", "Subject"))
    labels = [labelled(line)[0] for line in lines]
    for start in reversed(range(len(lines))):
        if labels[start] in _FROM:
            quoted = lines[start:][
                : len(list(itertools.takewhile(_HEADERS.__contains__, labels[start:])))
            ]
            if value_of(quoted, _SENT) and value_of(quoted, _SUBJECT):
                sender, sent, subject = (
                    value_of(quoted, each) for each in (_FROM, _SENT, _SUBJECT)
                )
                lines = lines[start + len(quoted) :]
                break
    outlet = email.utils.parseaddr(sender)[0]
    known = {
        "title": _PREFIX.sub("", subject),
        "date": sent,
        "outlet": outlet * ("@" not in outlet),
    }
    return lines, Extracted({name: value for name, value in known.items() if value}, id=part.id)
