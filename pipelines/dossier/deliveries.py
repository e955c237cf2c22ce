"""How what an input holds tonight joins what the dossier has from it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from chronoglot.model.text.duplicates import Header
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.schemas.dossier import Delivery
from chronoglot.transforms.ingest.article_shards import describe, identity


@dataclass(frozen=True)
class Comparison:
    """A delivery as it was held and as it was read. Only the shards that differ are opened."""

    dossier: Dossier
    held: Delivery
    read: Delivery
    new_articles: Counter[str]
    """By topic."""
    new_rejects: int
    rejects_of_losses: int
    """New ones, in files that have lost articles. They are not among `new_rejects`."""
    damaged: frozenset[str]
    """Files that break off, or that have lost articles while they gained rejects."""
    _held_only: Sequence[Header]
    _read_only: Sequence[Header]

    @classmethod
    def of(
        cls, dossier: Dossier, held: Delivery, read: Delivery, broken: Collection[str]
    ) -> "Comparison":
        arrived = [name for name in read.shards if name not in held.shards]
        old = _headers(dossier, (name for name in held.shards if name not in read.shards))
        new, new_articles = _headers(dossier, arrived if old else ()), Counter[str]()
        known = set(map(identity, old))
        new_articles.update(each.topic for each in new if identity(each) not in known)
        for name in () if old else arrived:
            new_articles.update(
                {t: s.articles for t, s in dossier.manifest.shards[name].topics.items()}
            )
        gained = Counter(read.rejected) - Counter(held.rejected)
        losing = {file for file, _ in set(map(_place, old)) - set(map(_place, new))}
        damaged = frozenset(broken) | losing & gained.keys()
        of_losses = sum(gained[file] for file in losing)
        rejects = (gained.total() - of_losses, of_losses)
        return cls(dossier, held, read, new_articles, *rejects, damaged, old, new)

    def replacing(self) -> Delivery:
        """What was read, and what a damaged file held before."""
        present = set(map(_place, self._read_only))
        lost = {_place(each) for each in self._held_only if each.file in self.damaged} - present
        gone = [name for name in self.held.shards if name not in self.read.shards and lost]
        rescued = filtered(self.dossier, gone, lambda each: _place(each) in lost)
        # Their rejects stay new, so that the next night finds the same damage.
        rejected = {
            **self.read.rejected,
            **{file: self.held.rejected.get(file, 0) for file, _ in lost},
        }
        return Delivery(self.read.pattern, (*self.read.shards, *rescued), rejected)

    def adding(self, rejected: Mapping[str, int]) -> Delivery:
        """What was held, and the articles that it lacks."""
        known = set(map(_place, self._held_only))
        arrived = [name for name in self.read.shards if name not in self.held.shards]
        added = (
            filtered(self.dossier, arrived, lambda h: _place(h) not in known) if known else arrived
        )
        return Delivery(self.read.pattern, (*self.held.shards, *added), rejected)


def filtered(dossier: Dossier, names: Iterable[str], stays: Callable[[Header], bool]) -> list[str]:
    """Shards with just the articles that stay."""
    kept = []
    for name in names:
        headers = dossier.shard(name).headers()
        if not (left := list(filter(stays, headers))):
            continue
        if len(left) < len(headers):
            texts, shard = dossier.shard(name).texts(), describe(left)
            if (name := shard.name) not in dossier.manifest.shards:
                articles = [each.with_text(texts[each.digest]) for each in left]
                dossier.shard(name).write(left, articles)
                dossier.manifest.shards[name] = shard
        kept.append(name)
    return kept


def _headers(dossier: Dossier, names: Iterable[str]) -> list[Header]:
    return [each for name in names for each in dossier.shard(name).headers()]


def _place(header: Header) -> tuple[str, str]:
    return header.file, header.id
