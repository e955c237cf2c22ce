"""The time of day in a date cell."""

import datetime as dt
import re

_TIME = re.compile(
    r"(?<![\d:+])(?<!\d-)(?P<hour>\d\d?)(?:(?::| ?h ?|\.(?=\d\d ?(?:uhr|uur|[ap]\.?m\b)))"
    r"(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?|uhr|uur|h\b)?[ ,(]*"
    r"(?P<zone>[a-z]{1,4}(?![a-z]))? ?(?P<offset>[-+]\d\d?(?::?\d\d)?(?![./-]?\d))?",
    re.IGNORECASE,
)
_COMPACT = re.compile(r"^([12]\d{7})T?(\d\d)(\d\d)(\d\d)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Only names that stand for one offset: CST, IST and ET do not.
_ZONES = {
    **dict.fromkeys(("z", "ut", "utc", "gmt", "wet"), 0),
    **dict.fromkeys(("bst", "cet", "mez", "west"), 1),
    **dict.fromkeys(("cest", "mesz", "eet", "sast"), 2),
}
_ZONES |= {"eest": 3, "msk": 3, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}


def parse_clock(value: object, day: dt.date) -> dt.datetime | None:
    """The cell's time on its `day`, with its zone if it has one."""
    try:
        found = value if isinstance(value, dt.datetime) else _written(str(value).strip(), day)
    except (ValueError, OverflowError):
        return None
    # Midnight to the second is how programs write a day whose time they do not know.
    if found is None or not (found.hour or found.minute or found.second):
        return None
    return dt.datetime.combine(found.date(), found.timetz().replace(microsecond=0))


def is_utc_or_unzoned(time: dt.datetime) -> bool:
    """Whether its day may not be the publisher's own."""
    return not time.utcoffset()


def in_utc(time: dt.datetime | None) -> dt.datetime | None:
    """None for a time with no zone."""
    return time.astimezone(dt.UTC) if time and time.tzinfo else None


def _written(text: str, day: dt.date) -> dt.datetime | None:
    if _NUMBER.fullmatch(text):
        for per_second in (1, 1e3, 1e6, 1e9):
            seconds = float(text) / per_second
            if 1e8 <= seconds < 1e10 and (at := dt.datetime.fromtimestamp(seconds, dt.UTC)):
                return at if at.date() == day else None
    if not (found := _TIME.search(_COMPACT.sub(r"\1 \2:\3:\4", text))):
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    time = dt.time(hour, int(found["minute"] or 0), int(found["second"] or 0))
    return dt.datetime.combine(day, time, _zone(found["zone"] or "", found["offset"] or ""))


def _zone(name: str, offset: str) -> dt.timezone | None:
    if offset:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        size = dt.timedelta(hours=int(hours), minutes=int(minutes))
        return dt.timezone(-size if offset[0] == "-" else size)
    known = _ZONES.get(name.lower())
    return None if known is None else dt.timezone(dt.timedelta(hours=known))
