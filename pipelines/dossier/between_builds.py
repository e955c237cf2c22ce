"""What can be done to a dossier and its site with no pipeline."""

import contextlib
import datetime as dt
import json
import os
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from chronoglot.pipelines.dossier.adoption import adopt
from chronoglot.pipelines.dossier.dossier import (
    Dossier,
    make_private,
    new_site_id,
    place_of_dossier,
)
from chronoglot.pipelines.dossier.edit_log import EditLog
from chronoglot.pipelines.dossier.site import shown, stage_site
from chronoglot.pipelines.dossier.succession import Succession
from chronoglot.pipelines.runtime.publishing import Publication
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.runs import RUN_FILE, RUN_FORMAT
from chronoglot.schemas.site import Stamp
from chronoglot.transforms.exports.facts import size_of


def dossier_of(output: str, given: str | os.PathLike[str] | None) -> Folder:
    if not (folder := place_of_dossier(given, output)):
        raise InputError(f"{output} has no dossier beside it. Name one with --dossier.")
    _require_dossier(Folder(absolute(output)), folder)
    return folder


def _require_dossier(output: Folder, folder: Folder) -> None:
    """An output from before there were dossiers gets one, which has no articles yet."""
    if Dossier(folder, "", is_lasting=True).manifest.timelines:
        return
    files = output.files()
    with tempfile.TemporaryDirectory() as scratch:
        adopt(trial := Dossier(Folder(absolute(scratch)), "", is_lasting=False), output, files)
    if not trial.manifest.timelines:
        raise InputError(
            f"{output.url} has no timeline. Build one first: "
            f"chronoglot timeline INPUT --target LANG --output {output.url}"
        )
    if any(each.history.has_dossier for each in trial.manifest.timelines):
        raise InputError(
            f"{output.url} was built with a dossier, but {folder.url} is not it. Name it with "
            "--dossier, or if it is lost run `chronoglot timeline` on the articles again."
        )
    make_private(folder)
    with _held(output, folder) as (_, dossier):
        adopt(dossier, output, files)
        resting = _last_report(output).get("not_rebuilt", ())
        records = dossier.manifest.timelines
        dossier.update(*(replace(each, is_current=each.folder not in resting) for each in records))
        dossier.commit()


def publish_exact_edits(output: Folder, folder: Folder) -> None:
    """Gives the site what a build with no input would. It keeps the last build's run.json."""
    with _held(output, folder) as (publication, dossier):
        stamp = Stamp(dt.datetime.now(dt.UTC).replace(microsecond=0), dt.date.today())
        edits, before, present = EditLog(folder).current(), dossier.records, set(output.files())
        Succession(dossier, stamp, joins=True).follow_exact_edits(edits)
        if dossier.records != before:
            dossier.commit()
        stage_site(publication, dossier, edits, present, stamp)
        if publication.staged.files():
            report = _last_report(output)
            publication.kept |= {n for n in present.intersection(report["files"]) if "/" not in n}
            publication.publish(_recounted(report, dossier))


@contextlib.contextmanager
def _held(output: Folder, folder: Folder) -> Iterator[tuple[Publication, Dossier]]:
    """It waits for a build. In a bucket, which has no lock, it would oust one."""
    publication = Publication(output)
    if publication.may_oust_a_run or Dossier.may_oust_a_run(folder):
        raise ChronoglotError("A build is at work in the bucket, or was stopped there.")
    with (
        publication.claim(),
        Dossier.held(folder, new_site_id(output), uuid.uuid4().hex[:12]) as (dossier, _),
    ):
        yield publication, dossier


def _last_report(output: Folder) -> dict[str, Any]:
    least = {"format": RUN_FORMAT, "command": "timeline", "files": [], "timelines": []}
    with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        if (report := json.loads(output.read(RUN_FILE)))["command"] == least["command"]:
            return least | dict(report)
    return least


def _recounted(report: dict[str, Any], dossier: Dossier) -> dict[str, Any]:
    sizes = {each.folder: size_of(dossier.timeline(each.timeline)) for each in shown(dossier)}
    rows = [row | sizes.get(row.get("folder"), {}) for row in report["timelines"]]
    return report | {"timelines": rows, "warned": sum(row.get("warned", 0) for row in rows)}
