"""Building the timelines of one plan, as far as anything has changed for them."""

import logging
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc
from apache_beam.transforms.error_handling import ErrorHandler

from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.site import digest_of, own_edits
from chronoglot.pipelines.dossier.story_registry import keep_stories, lay_out_registry
from chronoglot.pipelines.dossier.succession import Succession
from chronoglot.pipelines.jobs.corpus import Corpus, write_corpus
from chronoglot.pipelines.jobs.intake import Intake, clean_and_tag, is_large
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.jobs.stories import focus_on_queries, several_stories, sort_into_stories
from chronoglot.pipelines.jobs.units import Unit, Units, keep_outcomes, settings_digest
from chronoglot.pipelines.methods.build import BuildTimelines
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.articles import DEFAULT_TOPIC
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.dossier import KeptTimeline, Outcome
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.parquet import parquet_bytes, parquet_files, read_table, records_in
from chronoglot.schemas.runs import CorpusStatistics
from chronoglot.schemas.settings import FUSION, Models, TimelineRequest
from chronoglot.schemas.status import Code, TopicState
from chronoglot.schemas.stories import Absence, StoryList
from chronoglot.schemas.timelines import Timeline
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.exports.folders import query_topic, topic_folders
from chronoglot.transforms.ingest.keeping import ReadKeptArticles
from chronoglot.transforms.readers.edits_file import for_targets
from chronoglot.transforms.records import WriteRecords
from chronoglot.transforms.timeline.excerpts import ExcerptDocuments

_log = logging.getLogger("chronoglot")

Key = tuple[str, str]
"""A timeline's topic and language."""


@dataclass
class PlanBuild:
    job: Job
    dossier: Dossier
    plan_id: str
    edits: Sequence[Edit]
    store: str | None
    succession: Succession
    failed_inputs: Collection[str] = ()
    only: Collection[Key] | None = None
    """For an earlier build's plan: those of its timelines that are out of date."""
    share_new: float = 1.0

    states: dict[Key, TopicState] = field(init=False, default_factory=dict)
    rebuilt: set[Key] = field(init=False, default_factory=set)
    empty: list[Timeline] = field(init=False, default_factory=list)
    outcomes: dict[str, Outcome] = field(init=False, default_factory=dict)
    spared: int = field(init=False, default=0)
    """How many articles were not even read."""

    def run(self) -> None:
        self._plan = plan = self.dossier.manifest.plans[self.plan_id]
        self._last, self._units = self.dossier.records, Units(plan, self.dossier.manifest.shards)
        self._intake = Intake(tagger=plan.tagger, store=self.store)
        self._choice = ModelChoice(**asdict(plan.models))
        units = self._sound_units()
        touched = [unit for unit in units if not self._is_untouched(unit)]
        corpus, stories = self._corpus(touched)
        resting = [r for unit in units if unit not in touched for r in self._records_of(unit)]
        self.outcomes |= {r.outcome: self.dossier.manifest.outcomes[r.outcome] for r in resting}
        self._models = self._settle_models()
        # A translator that has come or changed since is only known now.
        if outdated := {r.outcome for r in resting if self._with_models(r).models != r.models}:
            touched += [unit for unit in units if unit.digest in outdated]
            resting = [each for each in resting if each.outcome not in outdated]
            corpus, stories = self._corpus(touched)
        for key in {record.outcome for record in resting}:
            self.spared += CorpusStatistics(self.outcomes[key].tallies).total("used")
        wanted = [each for each in self._wanted(corpus, stories) if self._has_its_translators(each)]
        changed = [each for each in wanted if self._has_changed(each)]
        unchanged = [*resting, *(each for each in wanted if not self._has_changed(each))]
        built = self._build(corpus, changed) if corpus else []
        self.dossier.manifest.outcomes |= self.outcomes
        for record in unchanged:
            last = self._last[record.key]
            self._accept(
                replace(record, timeline=last.as_built, events=last.events, plan=self.plan_id)
            )
        # What a language model left unanswered is asked again, though nothing else is new.
        is_final = not self.job.counters["llm.unanswered"]
        for record in built:
            self._accept(record if is_final else replace(record, documents=""))
            self.rebuilt.add(record.key)

    def _sound_units(self) -> list[Unit]:
        sound = []
        for unit in self._units.each:
            records = [each for each in self._last.values() if self._is_in(each, unit)]
            if not unit.topics.isdisjoint(self.failed_inputs):
                self.states |= {each.key: "failed" for each in records}
            elif self.only is None or any(each.key in self.only for each in records):
                sound.append(unit)
        return sound

    def _is_in(self, record: KeptTimeline, unit: Unit) -> bool:
        """Whether it was built with these settings, from articles of the unit's topics."""
        return record.request in self._plan.requests and not unit.topics.isdisjoint(record.inputs)

    def _records_of(self, unit: Unit) -> list[KeptTimeline]:
        return [each for each in self._last.values() if each.outcome == unit.digest]

    def _is_untouched(self, unit: Unit) -> bool:
        records, outcome = self._records_of(unit), self.dossier.manifest.outcomes.get(unit.digest)
        if not outcome or len(records) != outcome.timelines:
            return False
        return all(r.documents and r.edits == self._edits_digest(r) for r in records)

    def _edits_digest(self, record: KeptTimeline) -> str:
        return digest_of(own_edits(replace(record, plan=self.plan_id), self.edits, self.dossier))

    def _corpus(self, units: Sequence[Unit]) -> tuple[Corpus | None, StoryList | None]:
        job, plan, dossier = self.job, self._plan, self.dossier
        topics = {topic for unit in units for topic in unit.topics}
        if not topics and not job.runner.is_dry_run:
            return None, None
        shards = [dossier.manifest.shards[name] for name in plan.shards]
        shards = [each for each in shards if not topics.isdisjoint(each.topics)]
        stories = plan.stories
        pile = sorted(each.name for each in shards if DEFAULT_TOPIC in each.topics.keys() & topics)
        if plan.may_split and (names := several_stories(list(map(dossier.shard, pile)))):
            _log.info(
                "These articles are about several stories (%s). "
                "Each gets a timeline, unless you name a --topic",
                "; ".join(names),
            )
            stories = "all"
        has_query = any(request.query for request in plan.requests)
        excerpts = plan.method == FUSION and not (has_query or stories or plan.leads)
        read = ReadKeptArticles(
            dossier.folder.url, shards, topics, DEFAULT_TOPIC * bool(plan.stories)
        )

        def documents(pipeline: beam.Pipeline, left_out: ErrorHandler) -> PCollection:
            tagged = clean_and_tag(pipeline | read, self._intake, left_out)
            return tagged | ExcerptDocuments(plan.requests, self.store) if excerpts else tagged

        size = sum(each.characters for each in shards)
        parallel = is_large(size, self.share_new if excerpts and self.store else 1)
        corpus = write_corpus(
            job, "intake", "Cleaning and dating them", documents, parallel=parallel
        )
        absences: list[Absence] = []
        found = None
        if has_query or stories:
            models = self._choice.embedder_alone(job, self._intake)
        if has_query:
            corpus, absences = focus_on_queries(job, corpus, plan.requests, models)
        if stories:
            folder, most = job.work / "found", None if stories == "all" else int(stories)
            earlier = lay_out_registry(dossier, job.work / "registry")
            corpus, found = sort_into_stories(job, corpus, models, most, folder, earlier)
            if found and not found.stories and plan.stories:
                raise InputError(f"No two of the {found.unsorted:,} articles tell one story.")
            is_latest = any(r.is_current and r.plan == self.plan_id for r in self._last.values())
            if found and (self.only is None or is_latest):
                keep_stories(dossier, folder)
        if not job.runner.is_dry_run:
            self.outcomes |= keep_outcomes(
                dossier, self._units, corpus.statistics.tallies, absences
            )
        return corpus, found

    @property
    def statistics(self) -> CorpusStatistics:
        """Of all its units, with the lists where the dossier keeps them."""
        tallies = (each for outcome in self.outcomes.values() for each in outcome.tallies)
        path = self.dossier.folder.path
        return CorpusStatistics(
            tuple(
                replace(each, listed_in=each.listed_in and path(each.listed_in)) for each in tallies
            )
        )

    def _settle_models(self) -> Models:
        self._statistics, plan = self.statistics, self._plan
        languages = self._statistics.languages()
        return self._choice.for_timelines(
            self.job, self._intake, languages, plan.requests, [plan.method]
        )

    def _with_models(self, record: KeptTimeline) -> KeptTimeline:
        models, languages = self._models, self._statistics.languages(record.source)
        routes = models.translation.routes
        own = [r for r in routes if r.source in languages and r.target == record.language]
        used = replace(
            models,
            translation=replace(
                models.translation,
                routes=tuple(own),
                missing=(),
                passed_over=(),
                checker=models.translation.checker if own else None,
            ),
            store=None,
        )
        translated = tuple(sorted({route.source for route in own}))
        return replace(record, models=text_key(repr(used)), translated=translated)

    def _wanted(self, corpus: Corpus | None, stories: StoryList | None) -> Iterator[KeptTimeline]:
        """A record for each timeline that the corpus makes, still without the timeline."""
        sums = Counter[str]()
        for each in corpus.statistics.tallies if corpus else ():
            sums[each.topic] += each.digest
        titles = {story.id: story for story in stories.stories} if stories else {}
        places = {each.topic: posixpath.dirname(each.folder) for each in self._last.values()}
        sources = corpus.statistics.topics if corpus else []
        wanted = [
            (t, request) for t in sources for request in self._plan.requests if request.covers(t)
        ]
        folders = topic_folders([*places, *(self._name(*each) for each in wanted)], places)
        counts = Counter(self._units.of(source).digest for source, _ in wanted)
        for key, number in counts.items():
            self.outcomes[key] = replace(self.outcomes[key], timelines=number)
        for source, request in wanted:
            name, story = self._name(source, request), titles.get(source)
            title = story.name_in(request.target) if story else request.query * (name != source)
            content = (
                sums[source],
                title,
                settings_digest(replace(self._plan, requests=(request,))),
            )
            record = KeptTimeline(
                topic=name,
                language=request.target,
                folder=f"{folders[name]}/{request.target}",
                timeline="",
                request=request,
                plan=self.plan_id,
                source=source,
                inputs=tuple(sorted(self._units.of(source).topics)),
                title=title,
                outcome=self._units.of(source).digest,
                documents=text_key(repr(content)),
            )
            if self.only is None or record.key in self.only:
                yield self._with_models(replace(record, edits=self._edits_digest(record)))

    def _name(self, source: str, request: TimelineRequest) -> str:
        """Each query has a folder of its own, unless its topic or its stories name it."""
        if not request.query or request.topic or self._plan.stories:
            return source
        last = self._last.get((name := query_topic(source, request.query), request.target))
        is_anothers = last and last.request and (last.request.topic or not last.request.query)
        return f"{name}-query" if is_anothers else name

    def _has_its_translators(self, record: KeptTimeline) -> bool:
        """Not if one that the last timeline used is gone, unless the user has chosen another."""
        last = self._last.get(record.key)
        plan = self.dossier.manifest.plans.get(last.plan) if last else None
        if not (last and plan and plan.models.translator == self._plan.models.translator):
            return True
        for each in self._models.translation.missing:
            is_needed = each.source in self._statistics.languages(record.source)
            if is_needed and each.target == record.language and each.source in last.translated:
                return self._fail(record, f"its translator is gone. {each.advice}")
        return True

    def _fail(self, record: KeptTimeline, cause: str) -> bool:
        self.states[record.key] = "failed"
        message = f"{record.folder} keeps its last timeline, because {cause}"
        self.job.warn(message, Code.TRANSLATOR_FAILED, record.topic)
        return False

    def _has_changed(self, record: KeptTimeline) -> bool:
        last = self._last.get(record.key)
        made_from = ("documents", "edits", "models")
        return not last or any(getattr(last, each) != getattr(record, each) for each in made_from)

    def _build(self, corpus: Corpus, records: Sequence[KeptTimeline]) -> list[KeptTimeline]:
        job, plan = self.job, self._plan
        if not records and not job.runner.is_dry_run:
            return []
        sources = {each.topic: each.source for each in records}
        steering = [each for each in self.edits if not each.exact]
        own = for_targets(steering, {request.target for request in plan.requests})
        edits = tuple(replace(each, topic=sources.get(each.topic, each.topic)) for each in own)
        requests = [replace(request, edits=edits) for request in plan.requests]
        events, folder = job.work / "events", job.work / "timelines"
        method = BuildTimelines(
            requests, self._models, plan.method, plan.ranker, plan.leads, events.url
        )
        topics = set(sources.values())

        def build(pipeline: beam.Pipeline) -> None:
            documents = pipeline | corpus.read()
            if topics != set(corpus.statistics.topics):
                documents |= beam.Filter(lambda each: each.topic in topics)
            _ = documents | method | beam.Values() | WriteRecords(folder.url, Timeline)

        job.run("timeline", "Choosing days and sentences", build)
        if job.runner.is_dry_run:
            return []
        found = (each for path in parquet_files(folder.url) for each in records_in(path, Timeline))
        timelines = {(each.topic, each.language): each for each in found}
        days = pa.concat_tables(map(read_table, parquet_files(events.url)))
        built = []
        for record in records:
            timeline = timelines[record.source, record.language]
            timeline = replace(timeline, topic=record.topic, title=record.title or timeline.title)
            if self._is_no_poorer(record, timeline):
                name, own_days = self.dossier.put_timeline(timeline), _days_of(days, record)
                built.append(
                    replace(record, timeline=name, events=self.dossier.put("events", own_days))
                )
        return built

    def _is_no_poorer(self, record: KeptTimeline, timeline: Timeline) -> bool:
        last = self._last.get(record.key)
        earlier = self.dossier.timeline(last.timeline) if last else replace(timeline, entries=())
        if not timeline.entries:
            self.empty.append(timeline)
            if earlier.entries and not record.edits and self.only is None:
                self.states[record.key] = "empty"
                return False
        if earlier.entries and _has_failed(timeline) and not _has_failed(earlier):
            return self._fail(record, "the translator gave nothing usable for most lines.")
        return True

    def _accept(self, record: KeptTimeline) -> None:
        edits = own_edits(record, self.edits, self.dossier)
        last = self._last.get(record.key)
        record = replace(record, is_current=True)
        if self.only is not None and last:
            record = replace(
                record,
                is_current=last.is_current,
                is_deleted=last.is_deleted,
                silent_since=last.silent_since,
            )
        self.dossier.update(self.succession.next_record(last, record, edits))
        self.states[record.key] = (
            "ok" if self.dossier.timeline(record.timeline).entries else "empty"
        )


def _days_of(days: pa.Table, record: KeptTimeline) -> bytes:
    is_own = pc.field("day", "topic") == record.source
    is_own &= pc.field("day", "request", "target") == record.language
    return parquet_bytes(days.filter(is_own))


def _has_failed(timeline: Timeline) -> bool:
    """Whether most of the lines that needed a translation have none, and it is not just one."""
    lines = [each for entry in timeline.entries for each in (*entry.sentences, *entry.more)]
    failed = sum(each.warning == Concern.FAILED for each in lines)
    return failed > max(1, sum(bool(each.translator) for each in lines))
