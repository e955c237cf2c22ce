"""Translating a sentence's days and amounts ahead of a model that would guess at them."""

from collections import defaultdict

from chronoglot.model.faithfulness.calendar import calendar_names, reads_calendar_words
from chronoglot.model.faithfulness.details import find_details

# FLAN-T5 knows the numbers up to ten, and miscounts the zeros of a million.
_SPELLED_RIGHT, _TOO_MANY_ZEROS = 10, 10**6
_ENGLISH = {"relative -1": "yesterday", "tens": "dozens"} | {
    amount: amount for amount in ("hundreds", "thousands", "millions", "billions")
}


def with_hints(text: str, source: str, target: str) -> str:
    """ "Mardi, dix-huit morts" becomes "Tuesday, 18 morts"."""
    if not reads_calendar_words(source):
        return text
    readings = defaultdict(list)
    for detail in find_details(text, source):
        if detail.certain:
            readings[detail.span].append(detail.readings[0])
    vague = _ENGLISH if target == "en" else {}
    if vague and any(each in (["thousands"], ["millions"]) for each in readings.values()):
        vague = vague | {"tens": "tens"}
    for (start, end), (reading, *others) in sorted(readings.items(), reverse=True):
        written = text[start:end]
        if others or any(map(str.isdigit, written)):
            continue
        if reading.isdigit() and _SPELLED_RIGHT < int(reading) < _TOO_MANY_ZEROS:
            hint = reading
        elif written.casefold() == calendar_names(source).get(reading, "").casefold():
            hint = calendar_names(target).get(reading, written)
        else:
            hint = vague.get(reading, written)
        text = text[:start] + hint + text[end:]
    return text
