"""The sentences that an editor is offered: a day's events, and those of an article."""

import datetime as dt
import functools
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from chronoglot.pipelines.asking.scope import Scope
from chronoglot.pipelines.workbench.helper import Helper
from chronoglot.pipelines.workbench.materials import Materials
from chronoglot.pipelines.workbench.working_copy import Line, OutdatedError, WorkingCopy
from chronoglot.schemas.answers import Finding
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate, DaySummary
from chronoglot.schemas.parquet import records_in
from chronoglot.schemas.timelines import Source, TimelineSentence


@dataclass(frozen=True)
class Offer:
    line: TimelineSentence
    unwritten: Candidate | tuple[Document, int] | None = None
    """What it is made from, as long as `line` is only its original."""


class Evidence:
    def __init__(self, store: str | None) -> None:
        # Several, so that a translation does not wait while all the articles are read.
        self._store, self._writer, self._searcher = store, Helper(), Helper()
        self._answerer = Helper()
        self._answers = functools.lru_cache(maxsize=32)(self._answerer.ask)
        self._offers: dict[tuple[str, str, str], Offer] = {}
        self._found: dict[tuple[Materials, dt.date], Sequence[Candidate]] = {}
        self._known: dict[tuple[str, str, str], Materials] = {}
        self._lock, self._ready = threading.Lock(), set[Materials]()

    def get_ready(self, copy: WorkingCopy) -> None:
        if copy.plan and (materials := self._materials(copy)) not in self._ready:
            self._ready.add(materials)
            self._writer.begin("get_ready")
            self._searcher.begin("get_ready", materials)

    def events_on(self, copy: WorkingCopy, day: dt.date) -> list[list[Offer]]:
        """Each event's sentences. Those that the build wrote come first."""
        entries = (each for each in (*copy.built.entries, *copy.built.spares) if each.date == day)
        offers = [Offer(line) for each in entries for line in (*each.sentences, *each.more)]
        candidates = self._candidates(copy, day)
        known = {each.id: each.event for each in candidates}
        offers = [
            Offer(replace(each.line, event=known.get(each.line.id) or each.line.event))
            for each in offers
            if each.line.article_id
        ]
        offers += [Offer(each.shown(each.text), each) for each in candidates]
        events: dict[str, dict[str, Offer]] = {}
        for each in self._offered(copy, day, offers):
            own = events.setdefault(each.line.event.id if each.line.event else each.line.id, {})
            own.setdefault(each.line.original, each)
        return [list(each.values()) for each in events.values()]

    def answers(
        self, copy: WorkingCopy, question: str, is_wide: bool
    ) -> list[tuple[Finding, Offer]]:
        """From the timeline's own articles, or if the search `is_wide` from all the dossier's."""
        scope = Scope.of(copy.dossier, [] if is_wide else [copy.record])
        answers = []
        for each in self._answers("answers_to", scope, question):
            offer = Offer(each.sentence.shown(each.sentence.text), each.sentence)
            answers.append((each, self._offered(copy, each.day, [offer])[0]))
        return answers

    def in_article(self, copy: WorkingCopy, day: dt.date, document: Document) -> list[Offer]:
        offers = (
            Offer(Candidate.of(document, index, 0).shown(each.text), (document, index))
            for index, each in enumerate(document.sentences)
        )
        return self._offered(copy, day, offers)

    def other_reports(self, copy: WorkingCopy, line: Line) -> list[tuple[Source, str]]:
        """Each with its sentence, where that is known."""
        sentence, event = line.sentence, line.sentence.event
        kept = (each for day in self._kept(copy).values() for each in day)
        told = {e.source: e.original or e.text for e in kept if event and e.event == event}
        texts = {source.article_id: text for source, text in reversed(told.items())}
        sources = (*(event.sources if event else ()), *sentence.sources, *told)
        others = {each.article_id: each for each in sources}
        others.pop(sentence.article_id, None)
        return [(each, texts.get(each.article_id, "")) for each in others.values()]

    def written(
        self, copy: WorkingCopy, day: dt.date, ids: Sequence[str]
    ) -> list[TimelineSentence]:
        """Some of the sentences that were offered for a day, in the reader's language."""
        keys = [(copy.record.folder, str(day), each) for each in ids]
        if not self._offers.keys() >= set(keys):
            raise OutdatedError("This sentence is no longer on offer. Open its day again.")
        if wanted := {key: own for key in keys if (own := self._offers[key].unwritten)}:
            lines = self._writer.ask("lines_for", self._materials(copy), day, [*wanted.values()])
            self._offers |= zip(wanted, map(Offer, lines), strict=True)
        return [self._offers[key].line for key in keys]

    def close(self) -> None:
        self._writer.close()
        self._searcher.close()
        self._answerer.close()

    def _offered(self, copy: WorkingCopy, day: dt.date, offers: Iterable[Offer]) -> list[Offer]:
        """As they were last written, and with an event if one is known."""
        offered = []
        with self._lock:
            for each in offers:
                key = (copy.record.folder, str(day), each.line.id)
                if (known := self._offers.get(key)) and each.unwritten:
                    event = each.line.event or known.line.event
                    if not (known.unwritten and each.line.event):
                        each = replace(known, line=replace(known.line, event=event))
                self._offers[key] = each
                offered.append(each)
        return offered

    def _candidates(self, copy: WorkingCopy, day: dt.date) -> Sequence[Candidate]:
        if day in (kept := self._kept(copy)) or not copy.plan:
            return kept.get(day, ())
        if (key := (self._materials(copy), day)) not in self._found:
            self._found[key] = self._searcher.ask("candidates_of", *key)
        return self._found[key]

    def _kept(self, copy: WorkingCopy) -> dict[dt.date, Sequence[Candidate]]:
        name = copy.record.events
        return _kept_candidates(copy.dossier.folder.path(name)) if name else {}

    def _materials(self, copy: WorkingCopy) -> Materials:
        if (
            key := (copy.record.folder, copy.record.plan, copy.record.documents)
        ) not in self._known:
            self._known[key] = Materials.of(copy, self._store)
        return self._known[key]


@functools.lru_cache(maxsize=8)
def _kept_candidates(path: str) -> dict[dt.date, Sequence[Candidate]]:
    """Of a spare day the build keeps only one, and the paper's methods find no events."""
    return {
        each.day.date: [replace(candidate, vector=b"") for candidate in each.candidates]
        for each in records_in(path, DaySummary)
        if not each.day.spare and any(candidate.event for candidate in each.candidates)
    }
