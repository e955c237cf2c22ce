"""Giving "yesterday" and the like their dates, once a day's lines are written and checked."""

from dataclasses import replace

from chronoglot.model.dates.brackets import Origin, with_dates
from chronoglot.schemas.candidates import DaySummary
from chronoglot.schemas.timelines import TimelineSentence


def with_dated_lines(summary: DaySummary) -> DaySummary:
    """An untranslated line stays word for word."""
    target, sources = summary.day.request.target, {each.id: each for each in summary.candidates}

    def dated(line: TimelineSentence) -> TimelineSentence:
        source = sources[line.id]
        if not source.published or (line.language != target and line.text == line.original):
            return line
        origin = Origin(source.text, source.language, source.published, source.days)
        return replace(line, text=with_dates(line.text, target, summary.day.date, origin))

    sentences, more = (tuple(map(dated, some)) for some in (summary.sentences, summary.more))
    return replace(summary, sentences=sentences, more=more)
