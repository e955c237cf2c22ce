"""An invented story in two parts, months apart: a flood, and a trial."""

import datetime as dt

from support.rendered_timelines import sentence

from chronoglot.schemas.timelines import Coverage, Entry, Event, Timeline

FLOOD = [
    "The dam broke and the flood reached Orlu at dawn.",
    "The flood cut the only road to Orlu.",
    "Soldiers began the evacuation of Orlu by boat.",
    "The evacuation of the clinic in Orlu ended after the flood.",
    "The flood left forty houses in Orlu under mud.",
    "Families went back to Orlu after the evacuation.",
]
TRIAL = [
    "The trial of the builder Ivo Karst opened in the capital.",
    "A witness told the trial that Ivo Karst had ignored cracks.",
    "Lawyers for Ivo Karst asked the judge to halt the trial.",
    "The jury retired to weigh a verdict on Ivo Karst.",
    "The verdict found Ivo Karst guilty at the trial.",
    "The judge gave Ivo Karst nine years after the verdict.",
]
DAYS = [dt.date(2031, 5, 1 + n) for n in range(6)] + [dt.date(2031, 10, 1 + n) for n in range(6)]


def long_story(**fields):
    """The jury's day was reported only in Spanish."""

    def entry(place, text):
        is_missed = "jury" in text
        event = Event(str(place), {"es" if is_missed else "en": 1}, unreported=is_missed)
        line = sentence(text, article_id=f"a{place}", outlet="Orlu Post", event=event)
        return Entry(date=DAYS[place], score=1, sentences=(line,), major=place % 2 == 0)

    own = {
        "topic": "ok",
        "language": "en",
        "entries": tuple(entry(*each) for each in enumerate(FLOOD + TRIAL)),
        "coverage": tuple(Coverage(day, code, 2) for day in DAYS for code in ("en", "es")),
        "outlets": 3,
    }
    return Timeline(**own | fields)
