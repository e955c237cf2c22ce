"""Entries that a model writes: a line for each event, from the sentences that report it."""

from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.entries.reranked import write_reranked
from chronoglot.model.summarizers.abstractive import claim_of, closest, reads_as_news, written_lines
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.model.translation.checked_translator import Segment
from chronoglot.schemas.candidates import Candidate, DayDraft, DaySummary
from chronoglot.schemas.summaries import Brief, Passage
from chronoglot.schemas.timelines import TimelineSentence

_SOURCES = 4


def write_generated(drafts: Sequence[DayDraft], loaded: LoadedModels) -> list[DaySummary]:
    """A line that fails the check gives way to the extracted sentence."""
    extracted = write_reranked(drafts, loaded)
    groups = {
        (number, line.event): _reports(line, draft)
        for number, (draft, day) in enumerate(zip(drafts, extracted, strict=True))
        for line in day.sentences
        if not draft.day.spare
    }
    targets = [drafts[number].day.request.target for number, _ in groups]
    lines = dict(zip(groups, _lines(list(groups.values()), targets, loaded), strict=True))
    return [
        replace(
            day, sentences=tuple(lines.pop((number, s.event), None) or s for s in day.sentences)
        )
        for number, day in enumerate(extracted)
    ]


def _reports(line: TimelineSentence, draft: DayDraft) -> list[Candidate]:
    same = [each for each in draft.candidates if each.event == line.event]
    return sorted(same, key=lambda each: each.id != line.id)[:_SOURCES]


def _lines(
    groups: Sequence[list[Candidate]], targets: Sequence[str], loaded: LoadedModels
) -> list[TimelineSentence | None]:
    manifest = loaded.models.checkpoint.manifest if loaded.models.checkpoint else None
    reads = manifest.source_language if manifest else ""
    segments = {
        c.id: Segment(c.text, c.language, reads or c.language) for group in groups for c in group
    }
    done = loaded.translator.translate(segments.values())
    read = [[each for each in group if not done[segments[each.id]].warning] for group in groups]
    briefs = [
        Brief(
            tuple(Passage(done[segments[c.id]].text, reads or c.language) for c in group), target, 1
        )
        for group, target in zip(read, targets, strict=True)
    ]
    answers = iter(loaded.author([each for each in briefs if each.sources]))
    texts = [written_lines(next(answers), b.target)[:1] if b.sources else [] for b in briefs]
    claims = {
        place: claim_of(passage, [Passage(each.text, each.language) for each in read[place]])
        for place, text in enumerate(texts)
        if text and reads_as_news(passage := Passage(text[0], targets[place]))
    }
    lines: list[TimelineSentence | None] = [None] * len(groups)
    for (place, claim), verdict in zip(
        claims.items(), loaded.translator.check(list(claims.values())), strict=True
    ):
        if not verdict.warning:
            line = read[place][closest(claim.passage, claim.sources)].shown(claim.passage.text)
            sources = tuple(dict.fromkeys(each.source for each in read[place]))
            lines[place] = replace(line, generated=True, sources=sources)
    return lines
