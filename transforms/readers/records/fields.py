"""What each source calls the fields of an article. A new source is a few more names here."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from chronoglot.transforms.readers.faults import MAX_COLUMNS

# Best first. Names match whatever their case, accents, spaces and punctuation.
_NAMES = {
    "id": "id article_id doc_id stories_id story_id uuid guid",
    "date": """
        date_publish publishing_date publish_date published_at published date_published pub_date
        publication_date published_date published_on published_time publish_time
        web_publication_date date seendate datetime time timestamp created_at updated day
        fecha fecha_de_publicacion date_de_publication datum 日期 发布时间 发布日期 时间 data
        issued
    """,
    # The time of day, where it has a column of its own.
    "clock": "time",
    # When the text was last changed, or fetched.
    "revised": """
        revised date_modified date_modify modified modified_at modified_time last_modified
        updated updated_at date_updated last_updated last_update
    """,
    "fetched": "fetched fetched_at date_download crawl_date crawled_at scraped_at retrieved_at",
    "language": "language lang language_code locale idioma langue lingua sprache 语言",
    "title": "title headline web_title heading titulo titular titre titolo titel 标题",
    "text": """
        text maintext body content article_body article_text body_text full_text plaintext
        raw_text story_text article texto contenido cuerpo texte contenu testo inhalt conteudo
        正文 内容 content_text content_html html
    """,
    "summary": """
        description summary abstract abstract_note opening_text snippet excerpt trail_text
        standfirst
    """,
    # Meltwater's sentence with the search term.
    "hit": "hit_sentence",
    "lead": "lead_paragraph",
    # The Guardian keeps its text one level down.
    "inner": "fields",
    "url": """
        url link web_url article_url source_url canonical_url permalink enlace lien 链接
        external_url
    """,
    # Trafilatura's address, but the outlet's name for most others.
    "source": "source",
    "outlet": """
        outlet media_name publication_title container_title publisher publication sitename
        source_name newspaper domain
    """,
    "topic": "topic",
}

# The columns of trafilatura's table, which has no header.
TRAFILATURA_COLUMNS = (
    *("url", "id", "fingerprint", "hostname", "title", "image", "date", "text", "comments"),
    *("license", "pagetype", "author", "description", "sitename", "categories", "tags", "language"),
    "filedate",
)
TRAFILATURA_WIDTHS = (11, len(TRAFILATURA_COLUMNS))

_ABSENT = frozenset({"", "none", "null", "nan", "nat", "n/a", "#n/a", "<na>", "\\n", "[removed]"})
# NewsData puts this in the fields that a plan lacks.
_WITHHELD = "ONLY AVAILABLE IN "


@functools.lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name[:200]).casefold())


_PLAIN_NAMES = {field: list(map(plain_name, names.split())) for field, names in _NAMES.items()}


def is_absent(value: object) -> bool:
    """Whether a cell is empty, in any of the ways that programs write that."""
    if value is None or isinstance(value, list | tuple | Mapping):
        return not value
    text = str(value).strip()
    return len(text) < 70 and (text.casefold() in _ABSENT or text.startswith(_WITHHELD))


class Extracted(dict[str, Any]):
    """A record whose field names are a reader's own, so that the user's names do not apply."""


class Fields:
    """Finds the fields of an article among the columns of a record."""

    def __init__(self, columns: Mapping[str, str], kept: Iterable[str] = ()) -> None:
        self.kept = {f"extra {name}": name for name in kept}
        """The user's own columns, each under a field that no source has."""
        self.mapped = {**columns, **self.kept}
        self._taken = set(map(plain_name, columns.values()))
        self._find = functools.lru_cache(maxsize=256)(self._columns_by_field)

    def of(self, record: Mapping[Any, Any]) -> "Fields":
        """Those that apply to the record."""
        return self._plain if isinstance(record, Extracted) else self

    @functools.cached_property
    def _plain(self) -> "Fields":
        return Fields({}, self.kept.values())

    def among(self, columns: Iterable[Any]) -> Mapping[str, list[Any]]:
        """For each field that these columns hold, its columns, best first."""
        return self._find(tuple(itertools.islice(columns, MAX_COLUMNS)))

    def hold_an_article(self, columns: Iterable[Any]) -> bool:
        return not self.among(columns).keys().isdisjoint(("text", "title", "summary"))

    def values(self, record: Mapping[Any, Any], field: str) -> Iterator[Any]:
        """The record's values for a field that are not empty, best first."""
        root, *steps = self.mapped.get(field, "").split(".")
        for column in self.among(record).get(field, ()):
            value = record[column]
            if steps and plain_name(root) == plain_name(str(column)):
                for step in steps:
                    value = value.get(step) if isinstance(value, Mapping) else None
            if not is_absent(value):
                yield value

    def first(self, record: Mapping[Any, Any], field: str) -> Any:
        return next(self.values(record, field), None)

    def mapped_name(self, field: str, names: Container[str]) -> str:
        """Which of these plain names the user gave for the field, if any."""
        wanted = self.mapped.get(field, "")
        given = (plain_name(wanted), plain_name(wanted.partition(".")[0]))
        return next((name for name in given if name and name in names), "")

    def _columns_by_field(self, columns: tuple[Any, ...]) -> dict[str, list[Any]]:
        by_name: dict[str, list[Any]] = {}
        for column in columns:
            by_name.setdefault(plain_name(str(column)), []).append(column)
        found = {}
        for field in (*_PLAIN_NAMES, *self.kept):
            # Inputs may be mixed, so a file without the user's column keeps the usual names.
            mapped = self.mapped_name(field, by_name)
            usual = [name for name in _PLAIN_NAMES.get(field, ()) if name not in self._taken]
            names = [mapped] if mapped else usual
            if matches := [column for name in names for column in by_name.get(name, ())]:
                found[field] = matches
        return found
