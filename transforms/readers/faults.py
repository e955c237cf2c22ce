"""The limits on input, and the ways in which a record or a file can be unusable."""

from collections.abc import Iterable

from chronoglot.model.text.addresses import without_credentials

MIB = 1 << 20
MAX_RECORD_SIZE = 16 * MIB
# Of a feed, a page, a mail, a PDF or an RTF file, which is read in one piece.
MAX_FILE_SIZE = 64 * MIB
MAX_NESTING = 64
MAX_COLUMNS = 16_384
# Parsing HTML can take the product of these two.
MAX_HTML_TAGS = 200_000
MAX_HTML_NESTING = 1000
# Compressed data may unpack to either of these, whichever is more. News packs about 3 to 1.
MAX_UNPACKED_SIZE = 256 * MIB
MAX_UNPACKED_RATIO = 100
# It may also unpack to this many rows, or to one for each of its bytes.
MAX_ROWS = 100_000
MAX_ARCHIVE_NESTING = 3
MAX_PDF_PAGES = 10_000

TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_SIZE // MIB} MiB"
TOO_WIDE = f"the record has more than the limit of {MAX_COLUMNS:,} columns"
TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels"


class BadRecordError(Exception):
    """One record is unusable; those after it may be fine."""


class NotAnArticleError(BadRecordError):
    """The record is sound, but of another kind, such as a picture in a crawl."""


class MissingFieldError(BadRecordError):
    """The record has no column for a field that is needed."""

    def __init__(
        self, field: str, found: Iterable[object], wanted: str = "", flag: str = ""
    ) -> None:
        names = [quoted(name) for name in found]
        listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
        missing = f"column {quoted(wanted)}" if wanted else f"{field} column"
        super().__init__(
            f"no {missing}; the columns found are {listed or 'none'}. "
            f"Name the right one with {flag or f'--columns {field}=NAME'}"
        )


class UndecodableError(BadRecordError):
    """The bytes are not text in the encoding that was detected or asked for."""

    def __init__(self, encoding: str) -> None:
        kind = f"{encoding.removesuffix('-sig')} text" if encoding else "in the declared encoding"
        super().__init__(
            f"the bytes are not valid {kind}. "
            "Name the encoding with --encoding, such as cp1252, utf-16 or gb18030"
        )


class DamagedFileError(Exception):
    """Nothing more can be read from the file."""


class PastAllowanceError(DamagedFileError):
    """The file unpacks to too much."""


def quoted(value: object) -> str:
    """A value as it stands in a message: short, and with no control characters."""
    text = without_credentials(str(value))
    return repr(text if len(text) <= 60 else text[:57] + "...")
