import pytest
from hypothesis import given, strategies as st

from chronoglot.model.text.sentences import split_sentences

# The text is the sentences joined as the language joins them.
SPLITS = [
    ("en", "Gen. Marsh spoke on Jan. 27 in St. Louis.|The crowd left at 5 p.m. on Friday."),
    ("en", "Ana K. Ruiz won 3.5 million votes.|She didn't speak.|Her rival's aides left."),
    ("en", "The talks moved to Plan B.|The union agreed."),
    ("en", "PORTO LUME (Wire) -|Ash closed the port."),
    ("en", "PORTO LUME, Calvessa —|Ash closed the port."),
    ("en", "By Ana Ruiz and Tom Hale PORTO LUME, Calvessa --|Ash closed the port."),
    ("en", "Port shut as ash falls LUME, May 2 (Wire) -|Ash closed the port."),
    ("en", "Monday 4 March 2024 10.47 GMT|Ash closed the port."),
    ("en", "Ash shuts island port|The harbour master closed it on Monday."),
    ("en", "Search declared over|A 23-year-old sailor was found on Monday."),
    ("en", "Ferries wait off Calvessa|Thousands of people left on Monday."),
    ("en", "The influenza A virus reached Group A players, she told The Times in The Hague."),
    ("es", "El teatro estrenó La isla de ceniza el lunes."),
    ("es", "El Sr. Ortega llegó ayer.|¿Quién lo recibió?|Nadie de EE. UU. acudió."),
    ("es", "Porto Lume.-|La ceniza cerró el puerto."),
    ("fr", "M. Duval n'a pas répondu.|L'île s'est vidée lundi."),
    ("it", "Il dott. Rossi è arrivato all'alba.|L'isola è vuota."),
    ("de", "Dr. Weber kam am 3. Mai an.|Der Hafen blieb zu."),
    ("zh", "火山周一喷发。|3万人已经撤离！|港口何时开放？"),
    ("zh", "新华社卢梅港3月9日电|火山周六喷发。"),
]


@pytest.mark.parametrize(("language", "marked"), SPLITS)
def test_sentences_are_split_where_a_reader_would(language, marked):
    text = marked.replace("|", "" if language == "zh" else " ")
    assert split_sentences(text, language) == marked.split("|")


def test_a_line_break_ends_a_heading_but_not_a_wrapped_line():
    assert split_sentences("Port shut\nAsh fell on Monday.", "en") == [
        "Port shut",
        "Ash fell on Monday.",
    ]
    wrapped = "Ash from the volcano fell on\nthe port on Monday and\nclosed it.\n\nShips left."
    assert split_sentences(wrapped, "en") == [
        "Ash from the volcano fell on the port on Monday and closed it.",
        "Ships left.",
    ]


PIECES = [
    "Ash",
    "fell",
    "Dr.",
    "3.",
    "Mai",
    ".",
    "!",
    "’s",
    "“",
    "”",
    "(Wire) - ",
    "。",
    "火山",
    "\n",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map(" ".join),
    st.sampled_from(["en", "de", "zh", "xx"]),
)
def test_no_letter_is_lost_or_invented(text, language):
    def letters(some):
        return "".join(filter(str.isalpha, some))

    assert letters("".join(split_sentences(text, language))) == letters(text)


def test_an_outlets_name_before_the_lead_is_no_part_of_it():
    assert split_sentences("(CNN)A dam burst.", "en") == ["(CNN)", "A dam burst."]
    assert split_sentences("(UN) sanctions began.", "en") == ["(UN) sanctions began."]
