"""The time that an article has reached, which gives its year to a date that names none."""

import datetime as dt
import re
from collections import deque
from collections.abc import Iterator, Sequence

from chronoglot.model.dates.expressions import Expression, number, said_in
from chronoglot.model.dates.language import Language, word_key
from chronoglot.model.dates.lookalikes import REACH, covering
from chronoglot.model.dates.resolving import calendar_day, place_date
from chronoglot.schemas.articles import Mention

_REMEMBERED, _CARRIED_OVER, _LONGEST_SENTENCE = 5, 2, 600
_YEAR = re.compile(r"[12](?<![\d.,:/$€£-].)(?:(?<=1)[89]|(?<=2)0)\d\d(?![\d%s]|[.,:]\d)")
# A day this long ago had its year stated, or took it from one that had.
_LONG_AGO = 300
_SAME_EPISODE, _NEXT_DAYS, _FRESH_DAYS = 183, 10, 7
# Room for "No dia ".
_OPENING = 8


class Narrative:
    """The last few sentences, which are searched only when a date needs them."""

    def __init__(self, language: Language, published: dt.date | None) -> None:
        self._language, self._published = language, published
        self.sentences: deque[tuple[str, Sequence[Mention]]] = deque(maxlen=_REMEMBERED)
        """Each one's folded text and its mentions so far. The last is being read."""

    def _backwards(self, found: Expression) -> Iterator[tuple[str, int, int, Mention | None]]:
        """Each sentence's last mention, and the stretch of its text that follows this."""
        end: int | None = found.start
        for text, mentions in reversed(self.sentences):
            last, end = (mentions[-1] if mentions else None), (len(text) if end is None else end)
            yield text, max(last.end if last else 0, end - _LONGEST_SENTENCE), end, last
            end = None

    def referent(self, found: Expression) -> dt.date | None:
        """A day in the year or month that "the same year" or "the next month" counts from."""
        pattern = self._language.pattern("years", "year" if found.month else "month")
        for text, start, end, last in self._backwards(found):
            if last and last.kind != "explicit":
                start = max(0, end - _LONGEST_SENTENCE)
            if named := [*pattern.finditer(text, start, end)]:
                return self._first_day(named[-1])
            if last and last.kind in ("explicit", "range"):
                return last.day
        return None

    def _first_day(self, named: re.Match[str]) -> dt.date | None:
        said = {name: named.string[start:end] for name, (start, end) in said_in(named).items()}
        values = self._language.values
        month = values["month"][word_key(said["month"])] if "month" in said else 1
        month = number(said["month_number"], self._language) if "month_number" in said else month
        if "year" in said:
            return calendar_day(number(said["year"], self._language), month, 1)
        if self._published is None:
            return None
        if "year_offset" in said:
            year = self._published.year + values["year_offset"][word_key(said["year_offset"])]
        else:
            year = self._published.year - (month > self._published.month)
        return calendar_day(year, month, 1)

    def continued(self, found: Expression, published: dt.date) -> dt.date | None:
        """The day, if the article is telling of an earlier year and this date goes on with it."""
        for distance, (text, start, end, last) in enumerate(self._backwards(found)):
            if years := [*_YEAR.finditer(text, start, end)]:
                is_scene = distance == 1 and not (last and _is_recent(last.day, published))
                return self._in_scene(found, text, years[-1], published) if is_scene else None
            if last:
                return (
                    None
                    if _is_recent(last.day, published)
                    else _soon_after(found, last.day, published)
                )
            if distance == _CARRIED_OVER:
                break
        return None

    def _in_scene(
        self, found: Expression, text: str, year: re.Match[str], published: dt.date
    ) -> dt.date | None:
        """ "The summer of 2017" sets a scene, and "elected in 2017" does not."""
        scene = self._language.pattern("years", "scene")
        if (
            found.start > _OPENING
            or int(year[0]) >= published.year
            or _age(found, published) <= _FRESH_DAYS
            or not covering(scene, text, max(0, year.start() - REACH), *year.span())
        ):
            return None
        return calendar_day(int(year[0]), found.month or 0, found.day or 0)


def _soon_after(found: Expression, last: dt.date, published: dt.date) -> dt.date | None:
    """Unless it is nearer to publication, as in "born on 3 March 1950, he died on 5 May"."""
    day = place_date(found, last, "near")
    reach = min(_SAME_EPISODE, max(_NEXT_DAYS, _age(found, published)))
    return day if day and -_NEXT_DAYS <= (day - last).days <= reach else None


def _age(found: Expression, published: dt.date) -> int:
    """How many days ago this date last came round."""
    latest = place_date(Expression(0, 0, found.day, found.month), published, "happened")
    return (published - latest).days if latest else 0


def _is_recent(day: dt.date, published: dt.date) -> bool:
    return (published - day).days < _LONG_AGO
