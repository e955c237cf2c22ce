"""Finding the stories in a pile."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import apache_beam as beam

from chronoglot.model.stories.continuity import Registry, continued
from chronoglot.schemas.articles import DEFAULT_TOPIC, Document
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.settings import Models
from chronoglot.schemas.stories import Member, Sketch, StoryList
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.embeddings import load_embed
from chronoglot.transforms.stories.decide_by_topic import DecideByTopic
from chronoglot.transforms.stories.story_files import read_last_stories, write_stories


@dataclass(eq=False)
class FindStories(Stage):
    """Gives each document its story's id as its topic. Those in none are dropped.

    Only the `most` largest stories go on. `folder` gets stories.json and the Parquet of all.
    Stories keep the ids that they have in the first of the `earlier` folders that has any.
    With no embedder in `models`, only names join the articles of different languages.
    """

    takes, gives, follows = (Document,), Document, "CleanArticles()"

    models: Models = field(default_factory=Models)
    most: int | None = None
    folder: str | os.PathLike[str] | None = None
    earlier: Sequence[str] = ()
    night: dt.date = field(default_factory=dt.date.today)

    def expand(self, documents: PCollection) -> PCollection:
        folder = absolute(self.folder) if self.folder else None
        earlier = list(map(absolute, self.earlier))
        sort = _Sort(self.models, self.most, folder, earlier, self.night)
        return (
            documents
            | beam.Map(lambda each: replace(each, topic=DEFAULT_TOPIC))
            | DecideByTopic(sort, self.models)
            | beam.FlatMap(lambda noted: [replace(d, topic=story) for d, story in noted if story])
        )


@dataclass(frozen=True)
class _Sort:
    models: Models
    most: int | None
    folder: str | None
    earlier: Sequence[str]
    night: dt.date

    def __call__(self, _: str, sketches: Sequence[Sketch], __: object) -> list[str]:
        from chronoglot.model.stories.sorting import Sorting

        sorting = Sorting(sketches, load_embed(self.models) if self.models.embedder else None)
        groups = sorting.groups[: sorting.stories]
        last, before = read_last_stories(self.earlier)
        stories = continued(
            list(map(sorting.describe, range(len(groups)))),
            [[sketches[place].article_id for place in group] for group in groups],
            Registry({each.id: each for each in last.stories} if last else {}, before),
            last.stories if last and last.night == self.night else (),
        )
        homes = [""] * len(sketches)
        for story, group in zip(stories, groups, strict=True):
            for place in group:
                homes[place] = story.id
        if self.folder:
            found = StoryList(night=self.night, unsorted=homes.count(""), stories=tuple(stories))
            members = map(Member, (each.article_id for each in sketches), homes)
            write_stories(Folder(self.folder), found, members)
        wanted = {story.id for story in stories[: self.most]}
        return [home if home in wanted else "" for home in homes]
