"""The timeline job: tonight's articles and edits join the dossier, and its site is published."""

import contextlib
import datetime as dt
import logging
import os
import posixpath
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from chronoglot.pipelines.dossier.adoption import adopt
from chronoglot.pipelines.dossier.dossier import (
    Dossier,
    make_private,
    new_site_id,
    place_of_dossier,
)
from chronoglot.pipelines.dossier.edit_log import EditLog
from chronoglot.pipelines.dossier.forgetting import forget
from chronoglot.pipelines.dossier.retirement import restore, retire
from chronoglot.pipelines.dossier.site import (
    digest_of,
    follow_deletions,
    latest_stamp,
    own_edits,
    stage_site,
)
from chronoglot.pipelines.dossier.succession import Succession
from chronoglot.pipelines.dossier.window import Window, filled, is_dated
from chronoglot.pipelines.jobs.gathering import Evidence, Gathering
from chronoglot.pipelines.jobs.intake import Intake, begin_intake
from chronoglot.pipelines.jobs.left_out import report_counts, require_articles
from chronoglot.pipelines.jobs.model_choice import ModelChoice
from chronoglot.pipelines.jobs.plan_build import Key, PlanBuild
from chronoglot.pipelines.jobs.review import (
    mark_stale,
    report_edits,
    report_timelines,
    require_a_timeline,
    review_topics,
)
from chronoglot.pipelines.methods import ranker_for
from chronoglot.pipelines.runtime.job import Job, start_job
from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.pipelines.runtime.status import Watch, watched
from chronoglot.schemas.cache_rows import text_key
from chronoglot.schemas.dossier import Plan
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.runs import REJECTED_FILE, SKIPPED_FILE, CorpusStatistics
from chronoglot.schemas.settings import FUSION, ModelNames, TimelineRequest
from chronoglot.schemas.site import TIMELINE_FILE
from chronoglot.schemas.status import STATUS_FILE, Status, TopicStatus
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.readers.edits_file import read_edits

_log = logging.getLogger("chronoglot")

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Built:
    timelines: dict[str, Timeline]
    """Tonight's, each under its folder in the output."""
    output: str
    status: Status


@dataclass(frozen=True, kw_only=True)
class TimelineJob:
    """With no inputs, it only applies edits, retires or forgets, and publishes the dossier."""

    intake: Intake
    requests: Sequence[TimelineRequest]
    output: Location
    method: str = FUSION
    ranker: str | None = None
    leads: int | None = None
    models: ModelChoice = field(default_factory=ModelChoice)
    beam_flags: Sequence[str] = ()
    stories: int | Literal["all"] | None = None
    night: dt.date | None = None
    days: int | None = None
    """How many {date} stands for in an input. With None it is taken as it is written."""
    edits: Location | None = None
    retire: Sequence[str] = ()
    restore: Sequence[str] = ()
    forget: Sequence[str] = ()
    afresh: bool = False
    dossier: Location | Literal[False] | None = None
    """False keeps none."""
    status: Location | None = None
    metrics: Location | None = None
    stale_after: int | None = None

    def run(self) -> Built:
        night, is_dry_run = self.night or dt.date.today(), Runner(self.beam_flags).is_dry_run
        output = filled(self.output, night) if self.days else os.fspath(self.output)
        folder = None if is_dry_run else self._dossier_folder(output)
        files = [absolute(self.status)] if self.status and not is_dry_run else []
        files += [folder.path(STATUS_FILE)] if folder else []
        metrics = absolute(self.metrics) if self.metrics and not is_dry_run else ""
        name = posixpath.basename(absolute(self.output))
        with watched(night, files, metrics, name) as watch:
            watch.topics = {r.topic: TopicStatus("failed") for r in self.requests if r.topic}
            edits = self._checked_edits(folder)
            with start_job("timeline", output, self.beam_flags, night) as job:
                begin_intake(job, self.intake)
                with self._opened(job, folder) as dossier:
                    timelines = self._update(job, dossier, edits, watch)
        return Built(timelines, output, watch.status())

    @property
    def _has_inputs(self) -> bool:
        return bool(self.intake.inputs or self.intake.records)

    def _dossier_folder(self, output: str) -> Folder | None:
        has_no_place = not self.dossier and self.days and is_dated(self.output)
        if self.dossier is False or has_no_place:
            return None
        if folder := place_of_dossier(self.dossier, output):
            try:
                make_private(folder)
            except ChronoglotError:
                if self.dossier or os.access(posixpath.dirname(folder.url), os.W_OK):
                    raise
                return None
        return folder

    def _checked_edits(self, folder: Folder | None) -> Sequence[Edit] | None:
        """Refuses a wrong call before anything is read. The file's edits are kept at once."""
        if self._has_inputs:
            ranker_for(self.method, self.ranker)
            self.models.check(self.requests)
        if self.stories and any(request.topic for request in self.requests):
            raise InputError("--stories finds the topics itself, so the file may name none.")
        edits = read_edits(self.edits) if self.edits else None
        if folder and edits is not None:
            EditLog(folder).replace(edits)
        return edits

    @contextlib.contextmanager
    def _opened(self, job: Job, folder: Folder | None) -> Iterator[Dossier]:
        """With no place for a dossier, one is made from the output, and lasts for this run."""
        new_id = new_site_id(job.output)
        if not folder:
            if self.dossier is not False and not job.runner.is_dry_run:
                _log.info("This output has no place for a dossier. Name one with --dossier")
            yield Dossier(job.work / "dossier", new_id, is_lasting=False)
            return
        job.runner.check_reach([folder.url])
        with Dossier.held(folder, new_id, uuid.uuid4().hex[:12]) as (dossier, job.work):
            yield dossier

    def _update(
        self, job: Job, dossier: Dossier, given: Sequence[Edit] | None, watch: Watch
    ) -> dict[str, Timeline]:
        present = set() if job.runner.is_dry_run else set(job.output.files())
        if dossier.manifest.timelines and not any(n.endswith(TIMELINE_FILE) for n in present):
            _log.info("The output is empty. This build continues %s", dossier.folder.url)
        adopt(dossier, job.output, present)
        forget(dossier, self.forget)
        log = EditLog(dossier.folder)
        edits = log.current() if dossier.is_lasting else given or ()
        if (filed := sum(bool(each.number) for each in edits)) and given is None:
            _log.info("Keeping the %s edits of earlier builds. --edits FILE replaces them", filed)
        if not self._has_inputs and not dossier.manifest.timelines:
            raise InputError(f"No input was given, and {job.output.url} has no timeline yet.")
        succession = Succession(
            dossier,
            job.stamp,
            joins=bool(dossier.manifest.timelines),
            has_edits=given is not None or not log.is_empty,
            may_lose=self.afresh,
        )
        tonight, rebuilt = set[Key](), set[Key]()
        if self._has_inputs:
            build = self._build_tonight(job, dossier, edits, succession, watch, present)
            tonight, rebuilt = set(build.states), set(build.rebuilt)
        elif not self.night and (last := latest_stamp(dossier)):
            job.stamp = replace(job.stamp, night=last.night)
        if job.runner.is_dry_run:
            return {}
        rebuilt |= self._build_outdated(
            job, dossier, edits, replace(succession, stamp=job.stamp), tonight
        )
        # An editor may have been at work meanwhile.
        edits = log.current() if dossier.is_lasting else edits
        succession.follow_exact_edits(edits)
        restore(dossier, self.restore)
        retire(dossier, self.retire)
        watch.topics = {t: s for t, s in watch.topics.items() if t not in dossier.manifest.retired}
        dossier.commit()
        with job.step("write", "Writing the pages"):
            stage_site(job.publication, dossier, edits, present, job.stamp)
        if not self._has_inputs:
            job.publication.kept |= {REJECTED_FILE, SKIPPED_FILE}.intersection(present)
        report_edits(job, dossier, edits)
        return report_timelines(job, dossier, tonight, rebuilt)

    def _build_tonight(
        self,
        job: Job,
        dossier: Dossier,
        edits: Sequence[Edit],
        succession: Succession,
        watch: Watch,
        present: set[str],
    ) -> PlanBuild:
        window = Window(job.stamp.night, self.days) if self.days else None
        evidence = Gathering(job, dossier, self.intake, window).run()
        plan, manifest, before = self._plan(evidence), dossier.manifest, dossier.records
        job.report["settings"] |= self._settings(plan)
        if not job.runner.is_dry_run:
            watch.topics |= (
                {} if watch.topics else dict.fromkeys(evidence.topics, TopicStatus("failed"))
            )
            # Tonight's articles are safe even if the rest of the night fails.
            dossier.commit()
            if evidence.errors and evidence.topics <= evidence.failed:
                raise evidence.errors[0]
            if not evidence.topics:
                require_articles(job, CorpusStatistics(tuple(evidence.left_out)))
        # A backfill does not turn the site's clock back.
        job.stamp = replace(job.stamp, night=evidence.latest_night or job.stamp.night)
        succession = replace(succession, stamp=job.stamp, window=window if plan.is_dated else None)
        manifest.plans[plan_id := text_key(repr(plan))] = plan
        held = sum(
            each.articles for n in plan.shards for each in manifest.shards[n].topics.values()
        )
        share_new = evidence.new_articles.total() / max(1, held)
        dossier.update(
            *(replace(each, is_current=False, silent_since=None) for each in before.values())
        )
        build = PlanBuild(
            job,
            dossier,
            plan_id,
            edits,
            self.intake.store,
            succession,
            evidence.failed,
            None,
            share_new,
        )
        build.run()
        if job.runner.is_dry_run:
            return build
        statistics = CorpusStatistics((*evidence.left_out, *build.statistics.tallies))
        if not any(own.absences for own in build.outcomes.values()) and not evidence.errors:
            require_articles(job, statistics)
        require_a_timeline(build, plan, evidence)
        report_counts(job, statistics, build.spared)
        follow_deletions(dossier, present, build.states)
        if plan.is_dated or self.night or self.stale_after:
            mark_stale(dossier, build, job.stamp.night, self.stale_after)
        watch.topics = review_topics(job, build, plan, evidence, before)
        return build

    def _build_outdated(
        self,
        job: Job,
        dossier: Dossier,
        edits: Sequence[Edit],
        succession: Succession,
        done: set[Key],
    ) -> set[Key]:
        """The timelines of earlier builds that have new edits, or have lost articles."""
        outdated = [
            each
            for each in dossier.manifest.timelines
            if each.plan
            and each.key not in done
            and (not each.outcome or each.edits != digest_of(own_edits(each, edits, dossier)))
        ]
        rebuilt = set[Key]()
        for plan_id in sorted({each.plan for each in outdated}):
            only, job.work = (
                {each.key for each in outdated if each.plan == plan_id},
                job.work / "next",
            )
            build = PlanBuild(
                job, dossier, plan_id, edits, self.intake.store, succession, only=only
            )
            build.run()
            rebuilt |= build.rebuilt
        return rebuilt

    def _plan(self, evidence: Evidence) -> Plan:
        is_plain = not any(request.topic or request.query for request in self.requests)
        names = {
            name: absolute(value) if value and value != "auto" and os.path.isdir(value) else value
            for name, value in asdict(self.models).items()
            if name in ("translator", "embedder", "checkpoint")
        }
        return Plan(
            requests=tuple(dict.fromkeys(self.requests)),
            method=self.method,
            ranker=ranker_for(self.method, self.ranker),
            leads=self.leads,
            tagger=self.intake.tagger or "builtin",
            models=ModelNames(**asdict(self.models) | names),
            stories=self.stories,
            may_split=is_plain and not (self.stories or self.intake.options.topic),
            shards=tuple(sorted(evidence.shards)),
            topics=tuple(sorted(evidence.topics)),
            is_dated=bool(evidence.latest_night),
        )

    def _settings(self, plan: Plan) -> dict[str, object]:
        named = ("method", "ranker", "leads", "requests", "stories")
        return {name: getattr(plan, name) for name in named} | {"edits": bool(self.edits)}
