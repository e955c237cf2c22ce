"""Invented timelines for the tests of exports."""

import datetime as dt

from chronoglot.schemas.site import History
from chronoglot.schemas.timelines import Coverage, Entry, Event, Source, Timeline, TimelineSentence
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.files import render_edition

HOSTILE = (
    '=HYPERLINK("x") <script>document.title="pwned"</script><img src=x onerror=alert(1)> '
    "[a](javascript:alert(1)) [bold red]rich[/] \x1b[31m\x9b2J\u202e\n# heading {{ 7 * 7 }}"
)


def may(day):
    return dt.date(2031, 5, day)


def sentence(text, original=None, language="en", **rest):
    fields = {"article_id": "a1", "published": may(3), "url": "https://www.example.org/a?b=1&c=2"}
    fields["translator"] = "apertium" if original else ""
    return TimelineSentence(
        text=text, original=original or text, language=language, **fields | rest
    )


def flood(language="en"):
    """Four days: reported in English, only elsewhere, with no sentence, and generated."""
    entries = (
        Entry(
            date=may(2),
            score=0.9,
            sentences=(sentence("The dam at Orlu broke."),),
            more=(
                sentence("Sirens woke the valley.", "Les sirènes ont réveillé la vallée.", "fr"),
            ),
            articles={"en": 2, "fr": 1},
        ),
        Entry(
            date=may(5),
            score=0.4,
            sentences=(
                sentence("The mayor resigned.", "La alcaldesa dimitió.", "es"),
                sentence("Aid arrived.", "وصلت المساعدات.", "ar", url="", article_id="ar/7"),
            ),
            articles={"es": 3, "ar": 1},
        ),
        Entry(date=may(9), score=0.1, sentences=(), articles={"zh": 1}),
        Entry(
            date=may(20),
            score=0.7,
            sentences=(
                sentence(
                    "An inquiry opened.",
                    "Se abre una investigación.",
                    "es",
                    translator="",
                    generated=True,
                    sources=(
                        Source("a2", "es", may(20), "https://diario.example/2"),
                        Source("a3", "en", None),
                    ),
                ),
            ),
            articles={"en": 1, "es": 1},
        ),
    )
    counts = [(2, "en", 2), (3, "fr", 1), (5, "es", 4), (5, "ar", 1), (9, "zh", 1), (6, "en", 1)]
    coverage = tuple(Coverage(may(day), code, n) for day, code, n in counts)
    return Timeline(topic="orlu flood", language=language, entries=entries, coverage=coverage)


def hostile():
    """Hostile text in every field that an article can set."""
    event = Event(HOSTILE, {"es": 2}, Source(HOSTILE, "es", None, "javascript:alert(1)", HOSTILE))
    fields = {"article_id": HOSTILE, "headline": HOSTILE, "outlet": HOSTILE, "event": event}
    bad = sentence(HOSTILE, HOSTILE + "!", "es", url="javascript:alert(1)", **fields)
    link = sentence("Linked.", url='https://example.org/"><script>x</script>)[a](b c')
    entry = Entry(date=may(2), score=1, sentences=(bad, link), more=(bad,), articles={"es": 1})
    return Timeline(
        topic=HOSTILE, language="en", entries=(entry,), coverage=(Coverage(may(2), "es", 1),)
    )


def long_life(days=300):
    """Twenty years in twelve languages, and one article with a stray date."""
    codes = ["en", "es", "fr", "it", "de", "pt", "zh", "ar", "ru", "nl", "pl", "tr"]
    dates = [dt.date(2001, 1, 1) + dt.timedelta(days=n * 7300 // days) for n in range(days)]
    entries = tuple(
        Entry(
            date=day,
            score=n % 17,
            sentences=(sentence(f"Event {n}."),),
            articles={codes[n % 12]: 1},
        )
        for n, day in enumerate(dates)
    )
    coverage = [Coverage(day, codes[n % 12], 1 + n % 5) for n, day in enumerate(dates)]
    stray = Coverage(dt.date(1970, 1, 1), "en", 1)
    return Timeline(topic="a life", language="en", entries=entries, coverage=(stray, *coverage))


def render_timeline(timeline, before=None, **edition):
    history = History(before=before)
    return render_edition(Edition(timeline=timeline, history=history, **edition))
