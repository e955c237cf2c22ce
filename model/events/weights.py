"""The numbers of the default method: its fitted coefficients, and its limits with their reasons."""

import functools
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources

Features = Mapping[str, float]


@dataclass(frozen=True)
class Weights:
    days: Features
    """On the logarithms of a day's votes."""
    keeping: Features
    """The log odds that an analyst would keep a sentence as a line of its day."""
    sentences: Features
    """A sentence's merit among those of its day."""
    second_look: Features
    """On a day again, once its sentences are known."""


@functools.cache
def shipped_weights() -> Weights:
    text = (resources.files(__package__) / "data/weights.toml").read_text("utf-8")
    return Weights(**tomllib.loads(text))


def weigh(features: Features, weights: Features) -> float:
    """A feature with no coefficient counts for nothing."""
    return math.fsum([value * features.get(name, 0.0) for name, value in weights.items()])


class Reach:
    """How far into an article, in sentences, and how far from a day, in days."""

    LEAD = 5
    """An undated sentence further down is seldom about the article's own day."""
    KEPT_LEAD = 7
    """Two of the first may turn out to be banners."""
    STORY = 15
    """Further down come the side issues, and on many pages the readers' comments."""
    UNDER_A_DATE = 2
    """A chronology's item has a sentence or two."""
    CHRONOLOGY_ITEMS = 4
    """Any report may open a few sentences with a date."""
    FRESH_DAYS = 2
    """A Monday paper tells Saturday's news."""
    NEIGHBOURING_DAYS = 3
    """Articles put one event on days this far apart."""
    FOLLOWING_DAYS = 7
    """A weekly reports this late, and an agency's item is copied for as long."""
    MONTH = 30
    """What is still named a month later has been remembered."""
    YEAR = 340
    """Just short of an anniversary."""


class Repeats:
    FURNITURE_DAYS = 3
    """News is told on a day or two. A sentence that comes out on more is part of the site."""
    COPIED_SHARE = 0.5
    """Of an article's news. Outlets give an agency's item their own headline and last line."""
    TWIN = 2
    """A date that is named this much more in another year is meant where no year is written."""


class Relevance:
    SAMPLED_LEADS = 200
    """Enough to show a story's words."""
    WORDS, NAMES = 10, 4
    """Later ones are those of any news."""
    LEAST_SHARE = 0.1
    """Of the leads, for a word to be the story's. A pile with no such word has no subject."""
    SHARE_OF_A_NAME = 0.4
    """Of the commonest name's leads. Rarer names are the story's neighbours'."""
    SECOND_COUNTRY = 0.7
    """The same for a country, since news of one uprising often looks at the next."""
    AT_HOME = 0.15
    """Of a timeline's best sentences name its country, if it has one."""
    OFF_SUBJECT = 0.4
    """The weight of a sentence with none of those words. Many good ones have none."""
    ANOTHER_STORY = 0.2
    """A review of the year has the story's words in fewer of its sentences than this."""
    THROUGHOUT = 1 / 3
    """A chronology opens with a date, but names its subject in this share of its sentences."""
    OFF_QUERY = 0.25
    """The most that a sentence weighs if it lacks the name that was asked for, or its story."""
    UNRELATED, RELATED = 0.28, 0.42
    """Cosines between a query's few words and a lead, which run lower than between sentences."""
    ALREADY_SORTED = 0.7
    """Where this share of the articles name the query, someone has sorted them by it."""


class Likeness:
    """The default embedder's cosine, plus `OVERLAP` times the share of words in common."""

    OVERLAP = 0.3
    """Names and numbers are spelled alike across languages, and count for little in a vector."""
    RELATED = 0.45
    """Any two sentences of one story may be this alike, but so may two reports of one event."""
    ONE_EVENT = 0.53
    """On average within a group, which is a harder test than for a pair."""
    SAME_EVENT = 0.62
    """Too alike to share an entry."""
    SAME_REPORT = 0.76
    """Safe to count as a report of the same event, in any language."""
    RETOLD = 0.82
    """The same on another day, where one person's doings are all much alike."""
    SAME_WORDS = 0.85
    """Of no use even as a runner-up."""
    SAME_TERMS = 0.5
    """With no vector, the share of its terms that a report has in common with a line."""
    TELLING_CLUES = 0.2
    """Two rare words in common, or one and the day, are too much for "not reported"."""


class Odds:
    """That an analyst keeps a sentence."""

    LINE = 0.6
    """Below this a sentence is weak. A default length lacks its day."""
    SECOND_LINE = 0.7
    """The day is told without it, and a poor one spoils the entry."""
    FOR_A_MAJOR_EVENT = 0.15
    """So much less will do next to the story's name, since to leave it out is the worse fault."""
    BIG_DAYS_LINE = 0.3
    """A day in the better half of a timeline stays, unless its line is even less likely."""
    LONG_ENTRY, FURTHER_LINE = 3, 0.2
    """Who asks for this many sentences wants the details too."""


class Budget:
    """Embedding is most of a job's work."""

    CANDIDATES = 80
    """For a day and language. On a busier day, an event's counts are lower bounds."""
    BEYOND_THE_ENTRY = 3
    """How many more sentences of a day are embedded than its entry could need."""
    FOR_A_BUSY_DAY = 7
    """At most this many more, so that its main event shows among its many details."""
    FOR_OTHER_SUMMARIZERS = 60
    """They choose by centrality, which needs a crowd."""
    DAYS = 1.5
    """For each day of a timeline. Those further down seldom win, however well they are told."""
    WITNESSES, READERS_WITNESSES = 8, 16
    """For an event, in each language that lacks it. A miss in the reader's makes a false mark."""
    ON_THE_DAY = 5
    """If this many of the reader's name its day, that day was told, and it is a detail."""
    REPORTS = 24
    """That an event names. A reader follows a few."""


class Cost:
    """In units of merit, of which a day's best sentences lie about 0.05 apart."""

    TO_TRANSLATE_A_WORD = 0.002
    """The longer a sentence, the likelier its translation is to err."""
    SIDE_EVENT = 0.08
    """A safer translation is no reason to open with colour in place of the day's main event."""
    REPEAT = 0.1
    """For a sentence that all but repeats one that was chosen."""
    FAR_BEHIND = 0.25
    """A sentence this far behind its day's best by its words is not worth embedding."""
    DOUBT = 1.0
    """A doubtful sentence comes after every sound one, and a merely weak one between them."""


class Bonus:
    """In units of a day's score, where 1 is about three times the reports."""

    PHASE, LONGEST_GAP = 0.3, 6
    """For the logarithm of the distance to the nearest chosen day, counted in usual gaps."""
    THREAD = 2.0
    """For a line that opens a thread which the better half of the timeline has left untold."""
    BACKGROUND = -0.5
    """In place of both. Any chronology has its country's independence, and tells it well."""


class Thread:
    LEAST_WORTH, NO_TURN = 0.3, 0.05
    """A sentence counts if it may well tell a major event, and far more if that turns the story."""
    OPENING_WORDS = 14
    """Agencies and witnesses are named later."""
    FEWEST_DAYS, LEAST_LINES = 10, 1 / 3
    """It runs over this many days, and its share of the story would come to a third of a day."""
    DAYS_OFFERED = 4
    """On some of them, the best line will be about something else."""
