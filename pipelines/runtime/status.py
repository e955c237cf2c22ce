"""A status after every run, for whoever watches the nights."""

import contextlib
import datetime as dt
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import msgspec

from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.status import DEGRADING, Code, Notice, Status, TopicState, TopicStatus
from chronoglot.transforms.exports.escaping import json_bytes

_log = logging.getLogger("chronoglot")

_STATES = ("ok", "degraded", "failed")


class Watch(logging.Handler):
    """Hears a run's warnings, and is told how its topics fared."""

    def __init__(self, night: dt.date) -> None:
        super().__init__(logging.WARNING)
        self.night, self.topics = night, dict[str, TopicStatus]()
        self._started, self._notices = _now(), dict[Notice, None]()

    def emit(self, record: logging.LogRecord) -> None:
        code, topic = getattr(record, "code", Code.NOTICE), getattr(record, "topic", None)
        self._notices[Notice(code, topic, record.getMessage())] = None

    def status(self, error: BaseException | None = None) -> Status:
        notices, topics = list(self._notices), dict(sorted(self.topics.items()))
        is_degraded = any(each.status != "ok" for each in topics.values())
        is_degraded |= any(each.code in DEGRADING for each in notices)
        if error:
            cause = "interrupted" if isinstance(error, KeyboardInterrupt) else str(error)
            notices.append(Notice(Code.RUN_FAILED, None, cause or type(error).__name__))
            topics = {name: replace(each, status="failed") for name, each in topics.items()}
        return Status(
            status="failed" if error else "degraded" if is_degraded else "ok",
            night=self.night,
            started=self._started,
            finished=_now(),
            warnings=tuple(notices),
            topics=topics,
        )


@contextlib.contextmanager
def watched(night: dt.date, files: Sequence[str], metrics: str, name: str) -> Iterator[Watch]:
    """Writes the status to each of `files`, and its figures to `metrics`, however the run ends."""
    watch, error = Watch(night), None
    _log.addHandler(watch)
    try:
        yield watch
    except BaseException as raised:
        error = raised
        raise
    finally:
        _log.removeHandler(watch)
        status = watch.status(error)
        contents = dict.fromkeys(files, json_bytes(msgspec.to_builtins(status)))
        contents |= {metrics: as_metrics(status, name)} if metrics else {}
        for path, content in contents.items():
            try:
                Folder(path).write("", content)
            except ChronoglotError as fault:
                # The run's own error comes first. Otherwise, nobody would learn of this one.
                if not error:
                    raise
                _log.warning("%s", fault)


def as_metrics(status: Status, output: str) -> bytes:
    """In Prometheus's text format. `output` tells the builds of one machine apart."""
    from prometheus_client import CollectorRegistry, Gauge, generate_latest

    registry = CollectorRegistry()

    def gauge(name: str, about: str, values: Mapping[Any, float], *labels: str) -> None:
        metric = Gauge(f"chronoglot_{name}", about, ["output", *labels], registry=registry)
        for key, value in values.items():
            metric.labels(output, *key).set(value)

    topics, codes = status.topics.items(), Counter(each.code for each in status.warnings)
    seconds = (status.finished - status.started).total_seconds()
    gauge(
        "run_status",
        "1 for the last run's status",
        {(s,): s == status.status for s in _STATES},
        "status",
    )
    gauge("run_finished_timestamp_seconds", "When it ended", {(): status.finished.timestamp()})
    gauge("run_duration_seconds", "How long it took", {(): seconds})
    gauge("warnings", "Its warnings", {(code.value,): codes[code] for code in Code}, "code")
    states = {(t, s): float(s == own.status) for t, own in topics for s in get_args(TopicState)}
    gauge("topic_status", "1 for the topic's status", states, "topic", "status")
    new = {(topic,): float(own.new_articles) for topic, own in topics}
    gauge("topic_new_articles", "Its articles that were new in the last run", new, "topic")
    newest = {
        (topic,): dt.datetime.combine(own.newest_article, dt.time(), dt.UTC).timestamp()
        for topic, own in topics
        if own.newest_article
    }
    gauge("topic_newest_article_timestamp_seconds", "The day of its newest", newest, "topic")
    return generate_latest(registry)


def _now() -> dt.datetime:
    return dt.datetime.now(dt.UTC).replace(microsecond=0)
