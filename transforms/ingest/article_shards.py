"""A dossier's articles as Parquet. Their headers can be read without their texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from chronoglot.model.text.duplicates import Header
from chronoglot.schemas.arrow import from_table, record_schema, to_table
from chronoglot.schemas.articles import Article
from chronoglot.schemas.cache_rows import shard_name, text_key
from chronoglot.schemas.dossier import ArticleShard, Share
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.files import Folder, open_file
from chronoglot.schemas.parquet import parquet_bytes

_OF_THE_TEXT = ("digest", "fingerprint", "characters", "has_words", "may_be_a_stub", "sketch")
_MODULUS = 1 << 62


def describe(headers: Sequence[Header]) -> ArticleShard:
    """The shard that these articles make. Their headers name it, so no text need be read."""
    articles, digests = Counter(each.topic for each in headers), Counter[str]()
    for each in headers:
        digests[each.topic] += int(
            text_key(repr((identity(each), each.second, each.revised_second)))[:16], 16
        )
    shares = {topic: Share(articles[topic], digests[topic] % _MODULUS) for topic in articles}
    name = shard_name(msgspec.msgpack.encode(list(headers)))
    return ArticleShard(f"articles/{name}", sum(each.characters for each in headers), shares)


def identity(header: Header) -> tuple[object, ...]:
    """All of an article that a timeline may show, whichever file it came in."""
    return header.topic, header.digest, header.id, header.url, header.outlet, header.extra


def sum_of(shares: Sequence[Share]) -> Share:
    digest = sum(each.digest for each in shares) % _MODULUS
    return Share(sum(each.articles for each in shares), digest)


@dataclass(frozen=True)
class ShardFile:
    dossier: str
    name: str

    def write(self, headers: Sequence[Header], articles: Sequence[Article]) -> None:
        table = to_table(articles, Article)
        for column in _OF_THE_TEXT:
            table = table.append_column(column, [[getattr(each, column) for each in headers]])
        Folder(self.dossier).write(self.name, parquet_bytes(table))

    def headers(self) -> list[Header]:
        schema = record_schema(Article)
        table = self._read([*(name for name in schema.names if name != "text"), *_OF_THE_TEXT])
        if table.num_columns < len(schema) - 1 + len(
            _OF_THE_TEXT
        ):  # From before a column was added.
            return list(map(Header.of, from_table(self._read(schema.names), Article, self.name)))
        textless = table.append_column("text", pa.repeat("", len(table))).select(schema.names)
        articles = from_table(textless, Article, self.name)
        facts = table.select(_OF_THE_TEXT).to_pylist()
        return [Header.of(each)._replace(**own) for each, own in zip(articles, facts, strict=True)]

    def texts(self) -> dict[str, str]:
        """By digest."""
        return dict(zip(*self._read(["digest", "text"]).to_pydict().values(), strict=True))

    def _read(self, columns: list[str]) -> pa.Table:
        path = f"{self.dossier}/{self.name}"
        try:
            with open_file(path) as file:
                shard = pq.ParquetFile(file, page_checksum_verification=True)
                return shard.read(columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise ChronoglotError(f"The dossier is damaged: {path}: {error}") from error
