import datetime as dt
import re

import pytest
from babel import localedata
from babel.dates import format_date
from hypothesis import given, strategies as st
from support.languages import languages_with

from chronoglot.model.dates import load_tagger, looks_ahead
from chronoglot.model.dates.language import load_language
from chronoglot.model.languages import fold

LANGUAGES = [*languages_with("dates"), "sw"]
NUMBERS = [
    "0",
    "00",
    "1",
    "3",
    "29",
    "31",
    "99",
    "2011",
    "0000",
    "9999",
    "٣",
    "３",
    "²",
    "二十",
    "一九o九",
]
GLUE = [
    *" ,.-/:()'İ年月日至",
    "",
    " to ",
    " and ",
    " de ",
    " bis ",
    " ago",
    "hace ",
    "th",
    "\ud800",
]
PUBLISHED = st.none() | st.dates() | st.sampled_from([dt.date.min, dt.date.max])


def near_dates(language):
    words = sorted(word for table in load_language(language).words.values() for word in table)
    piece = (
        st.sampled_from(words) | st.sampled_from(words).map(str.title) | st.sampled_from(NUMBERS)
    )
    pairs = st.lists(st.tuples(piece, st.just(" ") | st.sampled_from(GLUE)), max_size=14)
    return pairs.map(lambda found: "".join(word + glue for word, glue in found))


@pytest.mark.parametrize("language", LANGUAGES)
@given(data=st.data(), published=PUBLISHED)
def test_any_text_gives_spans_inside_it(language, data, published):
    sentences = data.draw(st.lists(near_dates(language) | st.text(), max_size=4))
    tagged = load_tagger("builtin").tag(sentences, language, published)
    for sentence, mentions in zip(sentences, tagged, strict=True):
        assert all(0 <= mention.start < mention.end <= len(sentence) for mention in mentions)
        assert looks_ahead(sentence, language) in (True, False)


@pytest.mark.parametrize("language", LANGUAGES)
@given(day=st.dates(dt.date(1900, 1, 1), dt.date(2099, 12, 31)), published=PUBLISHED)
def test_a_date_written_in_full_is_read_back(language, day, published):
    written = format_date(day, "full", locale=language)
    [mentions] = load_tagger("builtin").tag([written], language, published)
    assert [mention.day for mention in mentions] == [day]


def test_every_cldr_language_reads_its_own_dates():
    day, tagger = dt.date(2011, 3, 25), load_tagger("builtin")
    codes = [code for code in sorted(localedata.locale_identifiers()) if len(code) == 2]
    missed = [
        code
        for code in codes
        if [m.day for m in tagger.tag([format_date(day, "long", code)], code, None)[0]] != [day]
    ]
    assert missed == []


def test_folding_keeps_every_character_in_its_place():
    everything = "".join(map(chr, range(0x110000)))
    assert len(fold(everything)) == len(everything)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_only_pattern_that_sees_whole_sentences_cannot_run_on(language):
    assert not re.search(r"(?<!\\)[*+]|,\}", load_language(language).triggers.pattern)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_pattern_compiles(language):
    known = load_language(language)
    sections = ("traps", "links", "before", "after", "years", "tense", "names", "notes", "deictics")
    patterns = [known.pattern(each, name) for each in sections for name in known._data[each]]
    patterns += [rule for kind in known._data["rules"] for rule in known.rules(kind)]
    assert not any(pattern.fullmatch("qqq") for pattern in patterns)
