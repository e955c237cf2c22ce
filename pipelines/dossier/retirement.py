"""Taking a topic off the site, and putting it back. Its work stays in the dossier."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.transforms.exports.localization import Wording

_log = logging.getLogger("chronoglot")


def retire(dossier: Dossier, names: Iterable[str]) -> None:
    for name in names:
        if not (topics := topics_called(dossier, name)):
            _log.warning("There is no timeline of %s to retire", name)
        dossier.manifest.retired |= topics


def restore(dossier: Dossier, names: Iterable[str]) -> None:
    for name in names:
        if not (topics := topics_called(dossier, name)):
            _log.warning("There is no timeline of %s to restore", name)
        dossier.manifest.retired -= topics
        own = [each for each in dossier.manifest.timelines if each.topic in topics]
        dossier.update(*(replace(each, is_deleted=False) for each in own))


def topics_called(dossier: Dossier, name: str) -> set[str]:
    """By their id or folder, or else by the name that a reader is shown."""
    records = dossier.manifest.timelines
    return {t.topic for t in records if name in (t.topic, t.folder.rpartition("/")[0])} or {
        each.topic
        for each in records
        if Wording(each.language).title(dossier.timeline(each.timeline)).casefold()
        == " ".join(name.split()).casefold()
    }
