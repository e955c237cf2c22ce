"""Translating a day's sentences in the order that a summarizer gave them."""

from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.faithfulness import Claim
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.model.translation.checked_translator import CheckedTranslator, Segment, Translation
from chronoglot.schemas.candidates import Candidate, DayDraft, DaySummary
from chronoglot.schemas.timelines import TimelineSentence


def segment_for(candidate: Candidate, draft: DayDraft) -> Segment:
    return Segment(candidate.text, candidate.language, draft.day.request.target)


def shown(candidate: Candidate, translation: Translation) -> TimelineSentence:
    line = candidate.shown(translation.text, translation.translator, translation.warning)
    return replace(line, text=line.original) if translation.is_untranslated else line


def write_in_order(drafts: Sequence[DayDraft], loaded: LoadedModels) -> list[DaySummary]:
    translator = loaded.translator
    done = _check_translated(drafts, translator)

    def lines(draft: DayDraft) -> list[tuple[Candidate, Segment]]:
        segments = [(each, segment_for(each, draft)) for each in draft.candidates]
        usable = [
            (c, segment)
            for c, segment in segments
            if segment not in done or not done[segment].is_untranslated
        ]
        return (usable or segments)[: draft.day.request.sentences + draft.day.request.more]

    while todo := [
        segment for draft in drafts for _, segment in lines(draft) if segment not in done
    ]:
        done |= translator.translate(todo)
    summaries = []
    for draft in drafts:
        sentences = tuple(shown(candidate, done[segment]) for candidate, segment in lines(draft))
        cut = draft.day.request.sentences
        summaries.append(DaySummary(day=draft.day, sentences=sentences[:cut], more=sentences[cut:]))
    return summaries


def _check_translated(
    drafts: Sequence[DayDraft], translator: CheckedTranslator
) -> dict[Segment, Translation]:
    """The candidates that were translated before they were chosen."""
    claims = {
        (segment_for(c, draft), c.translator): Claim.of_translation(
            c.original, c.text, c.translated_from, c.language
        )
        for draft in drafts
        for c in draft.candidates
        if c.translated_from
    }
    verdicts = translator.check(list(claims.values()))
    return {
        segment: Translation(segment.text, translator, *verdict)
        for (segment, translator), verdict in zip(claims, verdicts, strict=True)
    }
