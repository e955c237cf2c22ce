import datetime as dt

import pytest
from hypothesis import given, settings, strategies as st
from support.languages import languages_with

from chronoglot.model.dates import load_tagger
from chronoglot.model.dates.brackets import Origin, with_dates, without_dates
from chronoglot.model.dates.language import load_language

THURSDAY = dt.date(2011, 10, 20)


def dated(text, language, source=None, *, published=THURSDAY, day=None, before=()):
    """`source` is the language and the text of what `text` translates."""
    written_in, original = source or (language, text)
    mentions = load_tagger("builtin").tag([*before, original], written_in, published)[-1]
    origin = Origin(original, written_in, published, [each.day for each in mentions])
    return with_dates(text, language, day or published, origin)


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


# Each is given without what stands in angle brackets, and gains that in square ones.
DATED = """
en | The town fell yesterday <19 October>.
en | The town fell today <20 October>, after last night 's <19 October> raid.
en | Yesterday morning <19 October> the town fell, and he will speak tomorrow <21 October>.
en | It fell the day before yesterday <18 October>, not three days ago <17 October>.
en | Today's <20 October> verdict is final.
en | He won last year <2010>, lost this year <2011> and will run next year <2012>.
en | He was convicted last month <September> of the killing and freed this month <October>.
en | Talks failed last week <10–16 Oct> and resumed this week <17–23 Oct>.
en | It opened on 3 March last year <2010>.
en | It burned a year ago today <20 October 2010>.
en | Today <20 October>, the town fell.
en | The assembly meets today <20 October>, and should vote later today <20 October>.
en | The colonel [Gaddafi] died yesterday <19 October>.
en | "We won today <20 October>," he said on Thursday.
en | "We lost a third of our crop last year <2010>," he said.
es | La ciudad cayó ayer <19 de octubre>, como el año pasado <2010>.
es | Lo dijo hoy, jueves <20 de octubre>, y hablará mañana por la tarde <21 de octubre>.
fr | La ville est tombée hier soir <19 octobre>, comme le mois dernier <septembre>.
it | La città è caduta ieri <19 ottobre>, come lo scorso anno <2010>.
de | Die Stadt fiel gestern <19. Oktober>, wie im vergangenen Jahr <2010>.
pt | A cidade caiu ontem <19 de outubro>, como no mês passado <setembro>.
zh | 该市昨天<10月19日>失守，去年<2010年>和上个月<9月>也是如此。
ja | 町は昨日<10月19日>陥落した。
ru | Город пал вчера <19 октября>, как и в прошлом году <2010>.
ar | سقطت المدينة أمس <19 أكتوبر>.
hi | वह कल <21 अक्टूबर> आएगा।
no | Byen falt i går <19. oktober>.
"""

UNDATED = """
en | The town fell on Monday, and on Tuesday last week.
en | Today the town is a museum, which opened in May.
en | He told USA Today and the Today programme that he had resigned.
en | He told Today that he had resigned.
en | He died in the last year of the war, on his last night in the city.
en | Prices rose over the last month and in Obama's last year.
en | The town fell yesterday, 19 October, as it did last year (2010).
en | The town fell yesterday [Wednesday].
en | "We won today," he said on Tuesday.
en | "We won today," he said.
en | The war ended today," he said.
en | `` We won yesterday , '' he said .
en | In 2003 he wrote: "We will leave next year."
en | It fell about three days ago, and will be rebuilt in five days.
es | Llegó por la mañana, el pasado mes de mayo.
es | La ciudad cayó ayer, 19 de octubre.
fr | Il est né à Homs, aujourd'hui aux mains des rebelles.
en | In an interview with NBC 's `` Today '' aired on Thursday , he agreed .
en | Few today would deny that the war was lost.
en | The film dealt with today's disaster in Iraq.
fr | Ces sites sont aujourd'hui accusés de tricherie.
de | Er starb am Morgen, im letzten Jahr des Krieges.
zh | 过去年代，日本月产量上周五下降。
id | Dia tiba dua tahun lalu.
fa | او سال گذشته آمد.
sw | Alifika jana.
"""


@pytest.mark.parametrize(("language", "marked"), rows(DATED))
def test_words_get_their_dates_and_lose_them_again(language, marked):
    pieces = marked.replace(" <", "<").replace(">", "<").split("<")
    plain, expected = "".join(pieces[::2]), marked.replace("<", "[").replace(">", "]")
    assert dated(plain, language) == expected
    assert dated(expected, language) == expected
    assert without_dates(expected, language) == plain


@pytest.mark.parametrize(("language", "text"), rows(UNDATED))
def test_a_date_that_could_be_false_is_not_added(language, text):
    assert dated(text, language) == text


def test_the_year_is_given_where_it_is_not_that_of_the_line():
    text, new_year = "It fell yesterday, as it did last month.", dt.date(2012, 1, 1)
    assert dated(text, "en", published=new_year) == (
        "It fell yesterday [31 December 2011], as it did last month [December 2011]."
    )
    assert dated(text, "en", published=new_year, day=dt.date(2011, 12, 31)) == (
        "It fell yesterday [31 December], as it did last month [December]."
    )


@pytest.mark.parametrize(
    ("original", "text", "expected"),
    [
        ("Cayó ayer.", "It fell yesterday.", "It fell yesterday [19 October]."),
        ("Cayó el año pasado.", "It fell last year.", "It fell last year [2010]."),
        ("Caerá por la mañana.", "It will fall tomorrow.", "It will fall tomorrow."),
        ("Cayó el año anterior.", "It fell last year.", "It fell last year."),
        ("Cayó esta noche.", "It fell last night.", "It fell last night."),
    ],
)
def test_a_translation_gets_only_the_dates_of_its_source(original, text, expected):
    assert dated(text, "en", ("es", original)) == expected


def test_words_count_from_the_dateline():
    found = dated("It fell yesterday.", "en", before=["SIRTE, Oct 18 (Wire) -"])
    assert found == "It fell yesterday [17 October]."


def test_no_week_is_named_on_a_sunday():
    assert (
        dated("It fell last week.", "en", published=dt.date(2011, 10, 23)) == "It fell last week."
    )


def test_an_item_of_a_chronology_gets_no_date():
    text, may = "He says that he will go next month.", dt.date(2011, 5, 3)
    assert dated(text, "en", day=may) == text
    assert dated("He fled on 3 May and died yesterday.", "en", day=may).endswith("[19 October].")


@pytest.mark.parametrize(
    "text",
    ["The rising [17 February] spread.", "It fell yesterday [local time].", "In that year [2010]."],
)
def test_other_brackets_stay(text):
    assert without_dates(text, "en") == text


@pytest.mark.parametrize("language", languages_with("dates"))
@settings(max_examples=12)
@given(published=st.dates(), lag=st.integers(0, 3))
def test_every_language_can_take_back_what_it_adds(language, published, lag):
    words = load_language(language).words
    tables = ("relative", "week_offset", "month_offset", "year_offset")
    day = dt.date.fromordinal(max(1, published.toordinal() - lag))
    for text in (f"qq {word} qq." for table in tables for word in sorted(words[table])[:4]):
        assert without_dates(dated(text, language, published=published, day=day), language) == text


@pytest.mark.parametrize("language", sorted(set(languages_with("dates")) - {"hi"}))
def test_every_language_dates_its_yesterday(language):
    words = [word for word, days in load_language(language).words["relative"].items() if days == -1]
    assert "19" in dated(f"qq {words[0]} qq.", language)
