"""The articles that a question is put to, in a form that can be sent to another process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.story_registry import members_of
from chronoglot.schemas.articles import Article
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.dossier import KeptTimeline
from chronoglot.schemas.errors import InputError
from chronoglot.transforms.ingest.article_shards import ShardFile

NO_ARTICLES = (
    "The dossier does not have this timeline's articles yet. "
    "Run `chronoglot timeline` on them again, with the same --output. Your edits will stay."
)


@dataclass(frozen=True)
class Scope:
    dossier: str
    edition: str
    """Of all the dossier's articles."""
    shares: tuple[tuple[str, str], ...]
    """Each is a shard and a topic in it."""
    members: tuple[str, ...] | None = None
    """The articles of a story that was found."""

    @classmethod
    def of(cls, dossier: Dossier, records: Sequence[KeptTimeline] = ()) -> "Scope":
        """The articles behind the timelines of one topic, or with none all that there are."""
        manifest, topics = dossier.manifest, {t for each in records for t in each.inputs}
        plans = (manifest.plans.get(each.plan) for each in records or manifest.timelines)
        shares = {
            (name, topic)
            for plan in filter(None, plans)
            for name in plan.shards
            for topic in manifest.shards[name].topics
            if topic in topics or not records
        }
        if not shares:
            raise InputError(NO_ARTICLES)
        story = next((each.source for each in records if each.source not in each.inputs), None)
        members = tuple(sorted(members_of(dossier, story))) if story else None
        edition = text_key(repr(sorted(manifest.shards)))
        return cls(dossier.folder.url, edition, tuple(sorted(shares)), members)

    @property
    def digest(self) -> str:
        return text_key(repr((self.shares, self.members)))

    def articles(self) -> Iterator[Article]:
        shares, members = set(self.shares), set(self.members or ())
        for name in dict(self.shares):
            shard = ShardFile(self.dossier, name)
            texts = shard.texts()
            for each in shard.headers():
                is_member = self.members is None or (each.id or each.fingerprint) in members
                if is_member and each.date and (name, each.topic) in shares:
                    yield each.with_text(texts[each.digest])
