"""MIME, in which both mail and saved pages come."""

import email
import email.errors
import email.policy
from email.message import MIMEPart

from chronoglot.transforms.readers.decoding import decode_markup
from chronoglot.transforms.readers.faults import MAX_NESTING, TOO_DEEP, DamagedFileError
from chronoglot.transforms.readers.streams import Content

_UNENDED = (email.errors.CloseBoundaryNotFoundDefect, email.errors.StartBoundaryNotFoundDefect)
_NO_END_OF_HEADERS = email.errors.MissingHeaderBodySeparatorDefect


def parse_message(file: Content) -> MIMEPart:
    content = file.whole().removeprefix(b"\xef\xbb\xbf").lstrip()
    # Each line is tested against the boundary of every level.
    if content.lower().count(b"boundary=") > MAX_NESTING:
        raise DamagedFileError(TOO_DEEP)
    try:
        message = email.message_from_bytes(content, policy=email.policy.default)
    except RecursionError:
        raise DamagedFileError(TOO_DEEP) from None
    is_headless = any(isinstance(each, _NO_END_OF_HEADERS) for each in message.defects)
    if not message.keys() or (is_headless and b"\n\n" not in content.replace(b"\r", b"")):
        raise DamagedFileError("it is truncated, or has no headers")
    return message


def cut_part(message: MIMEPart) -> MIMEPart | None:
    """The part in which the file breaks off, if it does."""
    parts = list(message.walk())
    is_cut = any(isinstance(each, _UNENDED) for part in parts for each in part.defects)
    return parts[-1] if is_cut else None


def header(message: MIMEPart, name: str) -> str:
    try:
        return " ".join(str(message.get(name, "")).split())
    except (AttributeError, IndexError, TypeError, ValueError):  # What the parser raises on junk.
        return ""


def bytes_of(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def text_of(part: MIMEPart, encoding: str) -> str:
    declared = part.get_content_charset() or ""
    return decode_markup(bytes_of(part), "" if declared else encoding, declared)
