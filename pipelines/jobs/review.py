"""What a timeline job tells of its result: in the terminal, in run.json and in its status."""

import datetime as dt
import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from chronoglot.model.events.staleness import is_stale
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.site import digest_of, own_edits, shown
from chronoglot.pipelines.jobs.gathering import Evidence
from chronoglot.pipelines.jobs.plan_build import Key, PlanBuild
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.dossier import KeptTimeline, Plan
from chronoglot.schemas.edits import WORKBENCH, Edit
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.settings import FUSION
from chronoglot.schemas.status import Code, TopicState, TopicStatus
from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports.facts import size_of, warned_lines

_log = logging.getLogger("chronoglot")

_WORST_FIRST: tuple[TopicState, ...] = ("failed", "empty", "stale", "ok")


def require_a_timeline(build: PlanBuild, plan: Plan, evidence: Evidence) -> None:
    """A run in which no topic could be built fails."""
    if "ok" in build.states.values() or any(each.edits for each in build.empty):
        return
    if evidence.errors:
        raise evidence.errors[0]
    if "failed" in build.states.values():
        raise ChronoglotError(f"No topic could be built. {build.job.report['warnings'][-1]}")
    if absences := [each for own in build.outcomes.values() for each in own.absences]:
        raise InputError(" ".join(dict.fromkeys(map(str, absences))))
    raise InputError(f"No day could be chosen. {_why_empty(plan, build.empty)}")


def _why_empty(plan: Plan, empty: Sequence[Timeline]) -> str:
    days = [each.date for timeline in empty for each in timeline.coverage]
    if not days and any(request.query for request in plan.requests):
        return "No article is about the query. Try other words, or leave --query out."
    if not days:
        return "No article belongs to the topics that were asked for."
    if plan.method == "single":
        return "--method single reads only the articles in the target language."
    if plan.method == FUSION and plan.ranker != FUSION:
        return f"No sentence is about the days that --ranker {plan.ranker} chose."
    return f"The articles run from {min(days)} to {max(days)}; check --start, --end and --query."


def mark_stale(dossier: Dossier, build: PlanBuild, night: dt.date, after: int | None) -> None:
    """Stories end, so those that were found are judged by their whole pile."""
    records = [each for each in shown(dossier) if build.states.get(each.key) == "ok"]
    days = defaultdict[object, set[dt.date]](set)
    for each in records:
        days[_judged_with(each)] |= {c.date for c in dossier.timeline(each.timeline).coverage}
    for record in records:
        has_ended = record.request and record.request.end and record.request.end < night
        if not has_ended and is_stale(own := days[_judged_with(record)], night, after):
            build.states[record.key] = "stale"
            dossier.update(replace(record, silent_since=max(day for day in own if day <= night)))


def _judged_with(record: KeptTimeline) -> object:
    is_story = record.source not in record.inputs and record.request and not record.request.topic
    return record.inputs if is_story else record.topic


def review_topics(
    job: Job, build: PlanBuild, plan: Plan, evidence: Evidence, before: Mapping[Key, KeptTimeline]
) -> dict[str, TopicStatus]:
    """Warns of each topic that is not well. `before` are the records as the build found them."""
    dossier, topics = build.dossier, dict[str, TopicStatus]()
    absences = {each.topic: each for own in build.outcomes.values() for each in own.absences}
    for record in (each for each in shown(dossier) if each.key in build.states):
        state, timeline = build.states[record.key], dossier.timeline(record.timeline)
        if state == "empty":
            job.warn(f"{record.topic} has no entry in {record.language}.", Code.EMPTY, record.topic)
        elif timeline.entries and not any(entry.sentences for entry in timeline.entries):
            job.warn(
                f"{record.topic} has days, but no sentence in {record.language}.",
                topic=record.topic,
            )
        new = evidence.new_articles[record.source]
        if record.inputs != (record.topic,):
            last = before.get(record.key)
            new = max(
                0, _articles(timeline) - (_articles(dossier.timeline(last.timeline)) if last else 0)
            )
        newest = max((each.date for each in timeline.coverage), default=None)
        states = (state, topics[record.topic].status) if record.topic in topics else (state,)
        topics[record.topic] = TopicStatus(min(states, key=_WORST_FIRST.index), newest, new)
    for name, own in topics.items():
        if own.status == "stale":
            job.warn(
                f"{name} is stale: its newest article is of {own.newest_article}.", Code.STALE, name
            )
    named = {request.topic for request in plan.requests if request.topic} | absences.keys()
    for name in sorted(named.union(evidence.failed) - topics.keys() - dossier.manifest.retired):
        topics[name] = TopicStatus("failed" if name in evidence.failed else "empty")
        if name in absences:
            job.warn(f"{name} has no timeline. {absences[name]}", Code.EMPTY, name)
        elif name not in evidence.failed:
            job.warn(
                f"No article belongs to the topic {name}, so it has no timeline.", Code.EMPTY, name
            )
    return topics


def _articles(timeline: Timeline) -> int:
    return sum(each.articles for each in timeline.coverage)


def report_timelines(
    job: Job, dossier: Dossier, tonight: Collection[Key], rebuilt: Collection[Key]
) -> dict[str, Timeline]:
    """Gives tonight's, by folder."""
    records = [each for each in shown(dossier) if each.key in tonight and each.is_current]
    timelines = {each.folder: dossier.timeline(each.timeline) for each in records}
    job.report["timelines"] = [
        {
            "topic": timeline.topic,
            "language": timeline.language,
            "folder": name,
            **size_of(timeline),
        }
        for name, timeline in timelines.items()
    ]
    kept = sorted(
        e.folder for e in shown(dossier) if e.folder not in timelines and e.key not in rebuilt
    )
    job.report |= {
        "warned": sum(map(warned_lines, timelines.values())),
        "unchanged": sorted(each.folder for each in records if each.key not in rebuilt),
        "not_rebuilt": kept,
        "retired": sorted(job.publication.retired),
    }
    if unchanged := len(job.report["unchanged"]):
        _log.info("Timelines with nothing new: %s", unchanged)
    if kept and tonight:
        _log.info("Timelines kept as they were: %s. --retire TOPIC removes one", len(kept))
    return timelines


def report_edits(job: Job, dossier: Dossier, edits: Sequence[Edit]) -> None:
    """An edit that is only for timelines which could not take it in is not judged."""
    applied, judged, waiting = set[str](), set[str](), set[str]()
    for record in dossier.manifest.timelines:
        own = own_edits(record, edits, dossier)
        if record.plan and record.edits == digest_of(own):
            applied.update(dossier.timeline(record.timeline).edits)
            judged.update(each.label for each in own.each)
        else:
            waiting.update(each.label for each in own.each)
    # The workbench shows its own, which the news may have made needless.
    settled = applied | (waiting - judged) | {WORKBENCH}
    unmatched = [each for each in edits if each.label not in settled]
    job.report["edits"] = {
        "applied": sorted(applied),
        "unmatched": [{"id": e.id, "kind": e.kind, "number": e.number} for e in unmatched],
    }
    for edit in unmatched:
        named = (edit.topic, edit.date, edit.original, edit.article_id)
        message = f"The edit {edit.label} matches no sentence or day of a timeline"
        job.warn(
            message, Code.EDIT_UNMATCHED, private=f": {', '.join(map(str, filter(None, named)))}"
        )
