"""The built-in tagger: one engine that reads each language from its data file."""

import datetime as dt
import importlib.metadata
import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.dates.expressions import Expression, find_expressions, number
from chronoglot.model.dates.frame import dateline_day, dates_a_note, is_cited
from chronoglot.model.dates.language import Language, load_language, word_key
from chronoglot.model.dates.long_lists import with_years_in_order
from chronoglot.model.dates.lookalikes import REACH
from chronoglot.model.dates.narrative import Narrative
from chronoglot.model.dates.resolving import (
    place_date,
    place_in_year,
    place_weekday,
    shift,
    shift_months,
)
from chronoglot.model.dates.tense import tense_at
from chronoglot.model.languages import fold
from chronoglot.schemas.articles import Mention, MentionKind

LONGEST_FILLED_RANGE = 7
"""A range of up to this many days also mentions the days inside it."""

_AHEAD = ("future tense", "scheduled tense", "upcoming tense")
_NARRATED = ("past tense", "present tense", " tense", "happened", "planned")
_LONGEST_RANGE = 300
_OPENING_YEAR_REACH = 160
# A chronology has years as headings, and entries such as "- 3 March: ...".
_YEAR_HEADING = re.compile(r"\W{0,4}((?:19|20)\d\d)(?:\W{0,4}\Z|\s{0,2}[-–—:•]\s)")
_ENTRY_OPENING = re.compile(r"\W{0,4}(?:\d{4}\W{1,5})?")
_ENTRY_MARK = re.compile(r"\.?\s{0,2}(?:[:：]|[-–—]{1,2}\s)")


class BuiltinTagger:
    languages: frozenset[str] | None = None

    @staticmethod
    def requirements() -> list[str]:
        return [f"{name} {importlib.metadata.version(name)}" for name in ("babel", "dateparser")]

    def tag(
        self, sentences: Sequence[str], language: str, published: dt.date | None
    ) -> list[tuple[Mention, ...]]:
        rules = load_language(language)
        written = published and dateline_day(sentences, rules, published)
        reader = ArticleReader(rules, written, published)
        return with_years_in_order(sentences, [reader.read(sentence) for sentence in sentences])


class ArticleReader:
    """Reads sentences in order, and remembers what later ones lean on."""

    def __init__(
        self, language: Language, written: dt.date | None, published: dt.date | None = None
    ) -> None:
        self.language = language
        self.today = written
        self.is_overnight = bool(written and published == shift(written, 1))
        self.sentence = self.text = ""
        self.last_day: dt.date | None = None
        """The last day mentioned in this sentence or the one before."""
        self.last_named: dt.date | None = None
        """The last day mentioned in any sentence."""
        self.narrative = Narrative(language, written)
        self.stated_years: dict[tuple[int | None, int | None], int] = {}
        self.heading_year: int | None = None
        self.last_entry: dt.date | None = None
        """The last entry of a chronology whose year is known."""

    def read(self, sentence: str) -> tuple[Mention, ...]:
        self.sentence, self.text = sentence, fold(sentence)
        if heading := _YEAR_HEADING.match(sentence):
            self.heading_year, self.last_entry = int(heading[1]), None
        mentions: list[Mention] = []
        self.narrative.sentences.append((self.text, mentions))
        may_date = self.language.may_trigger(self.text)
        if not (found := may_date and find_expressions(sentence, self.text, self.language)):
            self.last_day = None
            return ()
        for index, chain in enumerate(self._chains(self._merged(found))):
            mentions += () if self._dates_a_text(chain, index == 0) else self._mentions(chain)
            if mentions:
                self.last_day = self.last_named = mentions[-1].day
        return tuple(mentions)

    def _dates_a_text(self, chain: list[Expression], is_first: bool) -> bool:
        """Nothing in the story happened on the day of a cited article, or of a correction."""
        start, end = chain[0].start, chain[-1].end
        if not chain[0].month:
            return False
        if is_cited(self.text, start, end, self.language):
            return True
        # Where the publication day is unknown, such a note may be all that dates the article.
        return bool(is_first and self.today and dates_a_note(self.text, start, self.language))

    def _joined(self, link: str, left: Expression, right: Expression) -> bool:
        if right.start - left.end > REACH:
            return False
        return bool(
            self.language.pattern("links", link).fullmatch(self.text, left.end, right.start)
        )

    def _merged(self, found: list[Expression]) -> list[Expression]:
        """ "Tuesday, March 3" and "hoy, jueves" each name one day."""
        merged = found[:1]
        for right in found[1:]:
            left = merged[-1]
            precise, other = (
                (left, right) if _precision(left) > _precision(right) else (right, left)
            )
            trails = right.offset is not None or (precise is left and left.day is not None)
            link = "same_day_after" if trails else "same_day"
            if _precision(left) != _precision(right) and self._joined(link, left, right):
                precise.start, precise.end = left.start, right.end
                precise.weekday = precise.weekday or other.weekday
                precise.vague = False
                if other.offset is not None:
                    precise.direction = "near"
                merged[-1] = precise
            else:
                merged.append(right)
        return merged

    def _chains(self, found: list[Expression]) -> list[list[Expression]]:
        """Ranges and lists, whose members share what any of them says of year and direction."""
        chains = [found[:1]]
        for left, right in itertools.pairwise(found):
            alike = left.offset is right.offset is None and (left.day is None) == (
                right.day is None
            )
            if alike and (self._joined("through", left, right) or self._joined("and", left, right)):
                chains[-1].append(right)
            else:
                chains.append([right])
        return chains

    def _mentions(self, chain: list[Expression]) -> list[Mention]:
        for found in chain:
            if found.year is None and found.offset is None and not found.follows:
                self._read_surroundings(found)
        spans = [self._spans(left, right) for left, right in itertools.pairwise(chain)]
        is_entry = self._is_entry(chain)
        if is_entry and all(found.year is None for found in chain):
            self._continue_chronology(chain[0])
        days = self._place_chain(chain, spans)
        if is_entry and any(found.year is not None for found in chain):
            self.last_entry = days[0]
        mentions: list[Mention] = []
        for index, (found, day) in enumerate(zip(chain, days, strict=True)):
            if day is None:
                continue
            kind = _kind(found)
            first = days[index - 1] if index and spans[index - 1] else None
            if first and first < day:
                kind, mentions[-1] = "range", replace(mentions[-1], kind="range")
                if (length := (day - first).days) < LONGEST_FILLED_RANGE:
                    inside = (first + dt.timedelta(step) for step in range(1, length))
                    start = chain[index - 1].start
                    mentions += [Mention(each, start, found.end, kind) for each in inside]
            mentions.append(Mention(day, found.start, found.end, kind))
        return mentions

    def _is_entry(self, chain: list[Expression]) -> bool:
        return bool(
            chain[0].month
            and _ENTRY_OPENING.fullmatch(self.text, 0, chain[0].start)
            and _ENTRY_MARK.match(self.text, chain[-1].end)
        )

    def _continue_chronology(self, found: Expression) -> None:
        day = self.last_entry and place_date(found, self.last_entry, "upcoming tense")
        found.year = self.heading_year or (day.year if day else None)
        # A date in the page's header is no first entry: nothing in a chronology is yet to come.
        placed = found.year and place_in_year(found, None)
        if placed and self.today and placed > self.today:
            found.year = None

    def _spans(self, left: Expression, right: Expression) -> bool:
        """Whether the two are the ends of a range."""
        opening = self._before("range", left)
        return opening != "moved" and (opening == "between" or self._joined("through", left, right))

    def _before(self, name: str, found: Expression) -> str:
        pattern = self.language.pattern("before", name)
        match = pattern.search(self.text, max(0, found.start - REACH), found.start)
        return (match.lastgroup or "") if match else ""

    def _read_surroundings(self, found: Expression) -> None:
        name = "weekday" if found.day is None else "date"
        after = self.language.pattern("after", name).match(self.text, found.end, found.end + REACH)
        said = [self._before(name, found), (after.lastgroup or "") if after else ""]
        if "pending" in said:
            # "For Saturday's match" is ahead, but neither half says so alone.
            said = ["planned"] if said[0] == said[1] else [s * (s != "pending") for s in said]
        firm = [each for each in said if each and each != "planned"]
        found.direction = found.direction or (firm[0] if firm else max(said))
        if found.month and found.year_offset is None:
            self._read_nearby_year(found)

    def _read_nearby_year(self, found: Expression) -> None:
        """ "In 2009, on 3 March": a year beside the date, or one that opens the sentence."""
        years = self.language.pattern
        match = years("years", "beside").search(self.text, max(0, found.start - REACH), found.start)
        if not match and found.start < _OPENING_YEAR_REACH and not found.direction:
            match = years("years", "opening").search(self.text, 0, found.start)
        if match and match["year"]:
            found.year = number(match["year"], self.language)
        elif match:
            found.year_offset = self.language.values["year_offset"][word_key(match["year_offset"])]

    def _place_chain(self, chain: list[Expression], spans: list[bool]) -> list[dt.date | None]:
        """Places the member that says most, and the others from their neighbours."""
        if len(chain) == 1:
            return [self._place(chain[0])]
        pivot = max(range(len(chain)), key=lambda index: _certainty(chain[index]))
        if chain[0].day is None and not _certainty(chain[pivot]):
            pivot = 0 if self._lean(chain[0]) in _AHEAD else len(spans)
        days: list[dt.date | None] = [None] * len(chain)
        days[pivot] = self._place(chain[pivot])
        for index in [*range(pivot - 1, -1, -1), *range(pivot + 1, len(chain))]:
            found, side = chain[index], "past" if index < pivot else "future"
            neighbour = days[index + 1 if index < pivot else index - 1]
            if neighbour is None or _certainty(found) > 1:
                days[index] = self._place(found)
            elif found.day is None:
                own = _certainty(found) and found.direction != chain[pivot].direction
                days[index] = (
                    self._place(found)
                    if own
                    else place_weekday(found.weekday or 0, neighbour, side)
                )
            else:
                day = place_date(found, neighbour, side)
                in_order = day and abs((day - neighbour).days) <= _LONGEST_RANGE
                days[index] = day if in_order else place_date(found, neighbour, "near")
        return days

    def _place(self, found: Expression) -> dt.date | None:
        if found.year is not None:
            day = place_in_year(found, self.today)
            if day:
                self.stated_years[day.month, day.day] = day.year
            return day
        if found.follows and found.day is not None:
            origin = self.narrative.referent(found) or self.last_named or self.today
            return place_date(found, origin, "near") if origin else None
        if found.follows:
            return shift(self.last_day, found.offset or 0) if self.last_day else None
        if self.today is None:
            return None
        if found.offset is not None:
            if self._names_no_day(found):
                return None
            is_ahead = found.either_way and self._lean(found) in _AHEAD
            day = shift(self.today, abs(found.offset) if is_ahead else found.offset)
            day = shift_months(day, found.months_away) if day and found.months_away else day
            # The weekday is right where the publication day is off by a time zone.
            return place_weekday(found.weekday, day, "near") if day and found.weekday else day
        if found.day is None:
            return self._place_weekday(found, self.today)
        return self._place_yearless(found, self.today)

    def _place_weekday(self, found: Expression, today: dt.date) -> dt.date | None:
        lean, weeks = self._lean(found), found.weeks_away
        if found.if_ahead and lean == "past tense":
            weeks = 0  # As in "it fell for two weeks on Friday".
        if weeks and found.direction not in ("past", "future", "this_week"):
            lean = "happened" if weeks < 0 else "upcoming tense"
        if self.is_overnight and not found.direction:
            # A report that went out the next day may have been brought up to date.
            today += dt.timedelta(1)
        day = place_weekday(found.weekday or 0, today, lean)
        return day and shift(day, 7 * weeks)

    def _names_no_day(self, found: Expression) -> bool:
        """ "Today the town is a museum", or "it was built in three days"."""
        if found.if_ahead:
            tense = tense_at(self.sentence, self.text, found.start, found.end, self.language, True)
            return tense in ("past", "present")
        return found.vague and self._lean(found) == "present tense"

    def _place_yearless(self, found: Expression, today: dt.date) -> dt.date | None:
        if found.month is None:
            near_last = self.last_day and not (found.weekday or found.month_offset is not None)
            origin = self.last_day if near_last and self.last_day else today
            lean = "near" if origin != today else self._lean(found)
            return place_date(found, origin, "" if lean == "past tense" else lean)
        is_plain = not (found.solar or found.nth or found.year_offset is not None)
        told = self.narrative.continued(found, today) if is_plain else None
        if told and found.weekday in (None, told.isoweekday()) and self._lean(found) in _NARRATED:
            return told
        nearest = place_date(found, today, "near")
        is_close = nearest and abs((nearest - today).days) <= 7
        if is_close and found.direction not in ("past", "future", "happened"):
            return nearest
        lean = self._lean(found)
        stated = self.stated_years.get((found.month, found.day))
        if stated and not (
            found.solar or found.weekday or found.year_offset is not None or "future" in lean
        ):
            return place_in_year(replace(found, year=stated), today)
        return place_date(found, today, lean)

    def _lean(self, found: Expression) -> str:
        if found.direction:
            return found.direction
        return tense_at(self.sentence, self.text, found.start, found.end, self.language) + " tense"


def _precision(found: Expression) -> int:
    return 3 if found.month else 2 if found.day else 1 if found.offset is not None else 0


def _certainty(found: Expression) -> int:
    if found.year is not None:
        return 3
    if found.year_offset is not None or found.month_offset is not None:
        return 2
    if found.day is not None and found.month is None:
        return -1
    return 1 if found.direction not in ("", "planned") else 0


def _kind(found: Expression) -> MentionKind:
    if found.day is not None:
        return "explicit"
    return "weekday" if found.offset is None else "relative"
