"""What one timeline was made from, in a form that can be sent to another process."""

from dataclasses import dataclass, field

from chronoglot.pipelines.asking.scope import NO_ARTICLES
from chronoglot.pipelines.dossier.story_registry import members_of
from chronoglot.pipelines.workbench.working_copy import WorkingCopy
from chronoglot.schemas.dossier import ArticleShard
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.settings import ModelNames, TimelineRequest
from chronoglot.transforms.exports.facts import article_counts


@dataclass(frozen=True, kw_only=True)
class Materials:
    dossier: str
    store: str | None
    digest: str
    shards: tuple[ArticleShard, ...] = field(compare=False)
    inputs: tuple[str, ...]
    """The topics that its articles came with."""
    topic: str
    members: frozenset[str]
    """The articles of a story that was found."""
    articles: tuple[tuple[str, int], ...]
    """How many, by language."""
    target: str
    requests: tuple[TimelineRequest, ...]
    tagger: str
    models: ModelNames

    @classmethod
    def of(cls, copy: WorkingCopy, store: str | None) -> "Materials":
        dossier, record, plan = copy.dossier, copy.record, copy.plan
        if not plan:
            raise InputError(NO_ARTICLES)
        shards = (dossier.manifest.shards[name] for name in plan.shards)
        is_found = record.source not in record.inputs
        return cls(
            dossier=dossier.folder.url,
            store=store,
            digest=record.documents,
            shards=tuple(each for each in shards if each.topics.keys() & record.inputs),
            inputs=record.inputs,
            topic=record.source,
            members=members_of(dossier, record.source) if is_found else frozenset(),
            articles=tuple(article_counts(copy.built)),
            target=record.language,
            requests=plan.requests,
            tagger=plan.tagger,
            models=plan.models,
        )
