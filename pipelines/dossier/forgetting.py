"""Taking articles out of a dossier for good."""

import contextlib
import datetime as dt
import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.text.duplicates import Header
from chronoglot.pipelines.dossier.deliveries import filtered
from chronoglot.pipelines.dossier.dossier import INDEXES, Dossier
from chronoglot.pipelines.dossier.edit_log import EditLog
from chronoglot.pipelines.dossier.withholding import line_without_articles, without_articles
from chronoglot.schemas.dossier import Forgotten
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.status import Code
from chronoglot.schemas.timelines import Source

_log = logging.getLogger("chronoglot")


def forget(dossier: Dossier, wanted: Sequence[str]) -> None:
    """Each of `wanted` is a day, two days with ".." between them, or an article's id or address."""
    manifest, before = dossier.manifest, dossier.manifest.forgotten
    periods = {each: period for each in wanted if (period := _period(each))}
    names = set(filter(None, wanted)) - periods.keys()
    rules = replace(
        before,
        names=before.names | names,
        periods=tuple(dict.fromkeys([*before.periods, *periods.values()])),
    )
    if rules == before:
        return
    headers = (each for name in manifest.shards for each in dossier.shard(name).headers())
    named = [each for each in headers if each.id in names or each.url in names]
    for name in sorted(names - {each for header in named for each in (header.id, header.url)}):
        message = "The dossier has no article %s. It will be left out if it comes."
        _log.warning(message, name, extra={"code": Code.NOTICE})
    # Its copies go with it, under whatever id they come.
    copies = rules.fingerprints | {each.fingerprint for each in named}
    manifest.forgotten = rules = replace(rules, fingerprints=copies)
    _purge(dossier, rules)


def _purge(dossier: Dossier, rules: Forgotten) -> None:
    manifest, gone = dossier.manifest, set[str]()

    def stays(each: Header) -> bool:
        if is_forgotten := rules.has(each.id, each.url, each.date, each.fingerprint):
            gone.add(each.id)
        return not is_forgotten

    heirs = {name: filtered(dossier, [name], stays) for name in list(manifest.shards)}
    _log.info("Forgot %s articles", f"{len(gone):,}")
    changed = {
        key for key, plan in manifest.plans.items() if any(heirs[n] != [n] for n in plan.shards)
    }
    for holders in (manifest.plans, manifest.deliveries):
        for key, each in holders.items():
            shards = tuple(heir for name in each.shards for heir in heirs[name])
            holders[key] = replace(each, shards=shards)  # type: ignore[assignment]

    def is_forgotten(source: Source) -> bool:
        return source.article_id in gone or rules.has(
            source.article_id, source.url, source.published
        )

    def purged(name: str) -> str:
        return dossier.put_timeline(without_articles(dossier.timeline(name), is_forgotten))

    def rest_of(edit: Edit) -> Edit | None:
        if edit.line:
            line = line_without_articles(edit.line, is_forgotten)
            return replace(edit, line=line) if line else None
        # A drop still guards against the line's copies in other articles.
        is_moot = edit.exact and edit.kind != "drop" and edit.article_id in gone | rules.names
        return None if is_moot else edit

    EditLog(dossier.folder).rewrite(rest_of)
    (dossier.folder / INDEXES).remove_all()
    for record in manifest.timelines:
        built = record.built and purged(record.built)
        record = replace(record, timeline=purged(record.timeline), built=built, before="")
        # Its lines are gone already, in case it cannot be built again tonight.
        outdated = replace(record, events="", outcome="", documents="")
        dossier.update(outdated if record.plan in changed else record)


def _period(text: str) -> tuple[dt.date, dt.date] | None:
    first, is_span, last = text.partition("..")
    if not re.fullmatch(r"(\d{4}-\d\d-\d\d)?(\.\.(\d{4}-\d\d-\d\d)?)?", text) or not text.strip(
        "."
    ):
        return None
    with contextlib.suppress(ValueError):
        start = dt.date.fromisoformat(first) if first else dt.date.min
        end = dt.date.fromisoformat(last) if last else dt.date.max if is_span else start
        if start <= end:
            return start, end
    raise InputError(f"--forget {text}: not a day or a period such as 2011-03-01..2011-03-31")
