"""The exact checks, which need no model."""

import pytest
from hypothesis import given, strategies as st

from chronoglot.model.faithfulness import Claim, check
from chronoglot.schemas.warnings import Concern


def warning(original, translation, source, target="en"):
    return check([Claim.of_translation(original, translation, source, target)], None)[0].warning


@pytest.mark.parametrize(
    ("spanish", "english", "doubted"),
    [
        ("1.500 casas", "1,500 houses", ""),
        ("1 500 casas", "1500 houses", ""),
        ("2,5 metros", "2.5 metres", ""),
        ("3 casas", "three houses", ""),
        ("veinte casas", "20 houses", ""),
        ("1.500 millones", "1.5 billion", ""),
        ("las 17:30", "5:30 p.m.", ""),
        ("el 03/04", "3 April", ""),
        ("decenas de casas", "dozens of houses", ""),
        ("casas del siglo XIX", "19th-century houses", ""),
        ("casas [2]", "houses", ""),
        ("25 cm de lluvia", "10 inches of rain", ""),
        ("de 5 a 10 centímetros", "2 to 4 inches", ""),
        ("olas de seis metros", "20-foot waves", ""),
        ("300 km (180 millas)", "300 km (180 miles)", ""),
        ("25 cm de lluvia", "12 inches of rain", "25, 12"),
        ("16 kilos", "10 miles", "16, 10"),
        ("casas del siglo XIX", "18th-century houses", "18"),
        ("1.500 casas", "1,600 houses", "1.500, 1,600"),
        ("300 casas", "3,000 houses", "300, 3,000"),
        ("2,5 metros", "25 metres", "2,5, 25"),
        ("dieciocho casas", "six houses", "dieciocho, six"),
        ("40 casas", "many houses", "40"),
        ("30 millones", "3 million", "30 millones, 3 million"),
        ("decenas de miles de casas", "hundreds of thousands of houses", "decenas, hundreds"),
    ],
)
def test_numbers(spanish, english, doubted):
    found = warning(f"El informe habla de {spanish}.", f"The report speaks of {english}.", "es")
    assert found == (doubted and f"A number may be wrong: {doubted}")


@pytest.mark.parametrize(
    ("source", "original", "true", "false", "concern"),
    [
        ("fr", "Il est parti mardi.", "He left on Tuesday.", "He left on Monday.", Concern.DATE),
        ("it", "È partito a giugno.", "He left in June.", "He left in July.", Concern.DATE),
        ("es", "Se fue ayer.", "He left yesterday.", "He left today.", Concern.DATE),
        ("de", "Er ging am Montagabend.", "He left on Monday night.", "He left.", Concern.DATE),
        ("ru", "Он ушёл в пятницу.", "He left on Friday.", "He left on Sunday.", Concern.DATE),
        ("it", "Lo dice il Sunday Times.", "The Sunday Times says so.", "On Monday.", Concern.DATE),
        ("de", "Vierzehn Männer gingen.", "14 men left.", "Four men left.", Concern.NUMBER),
        ("zh", "30万人离开了。", "300,000 people left.", "30,000 people left.", Concern.NUMBER),
        ("fr", "Il ne partira pas.", "He won't leave.", "He will leave.", Concern.NEGATION),
        ("it", "Il ponte è chiuso.", "The bridge is shut.", "It is not shut.", Concern.NEGATION),
        (
            "es",
            "El incidente no siguió.",
            "It did not go on.",
            "The incident went on.",
            Concern.NEGATION,
        ),
        ("zh", "他没有离开。", "He did not leave.", "He left.", Concern.NEGATION),
        ("zh", "他周三离开。", "He left on Wednesday.", "He left on Monday.", Concern.DATE),
        ("fr", "Il part à 17 h.", "He leaves at 5 p.m.", "He leaves at 5 a.m.", Concern.NUMBER),
    ],
)
def test_exact_details(source, original, true, false, concern):
    assert warning(original, true, source) == ""
    assert warning(original, false, source).startswith(concern)


@pytest.mark.parametrize(
    ("source", "amount", "true", "false"),
    [
        ("zh", "1.2亿", "120 million", "1.2 million"),
        ("zh", "3亿5000万", "350 million", "35 million"),
        ("zh", "2.5万亿", "2.5 trillion", "2.5 billion"),
        ("zh", "4千亿", "400 billion", "4 billion"),
        ("zh", "三十多万", "over 300,000", "over 30,000"),
        ("zh", "一百零五", "105", "150"),
        ("zh", "十二", "twelve", "twenty"),
        ("zh", "两", "two", "three"),
        ("zh", "百分之三十", "30%", "13%"),
        ("zh", "数十万", "hundreds of thousands", "tens of thousands"),
        ("de", "3 Milliarden", "3 billion", "3 million"),
        ("de", "zwei Milliarden", "two billion", "two million"),
        ("de", "2 Billionen", "2 trillion", "2 billion"),
        ("es", "1,4 billones", "1.4 trillion", "1.4 billion"),
        ("pt", "5 bilhões", "5 billion", "5 trillion"),
    ],
)
def test_magnitudes(source, amount, true, false):
    assert warning(amount, true, source) == ""
    assert warning(true, amount, "en", source) == ""
    assert warning(amount, false, source).startswith(Concern.NUMBER)


def test_chinese_numerals_inside_words_count_nothing():
    assert warning("四川的百姓十分满意。", "People in Sichuan are very pleased.", "zh") == ""


LANGUAGES = st.sampled_from(["en", "es", "de", "zh", "ru", "ar", "th", "zz"])


@given(st.text(max_size=40) | st.text("0123456789.,: mMay万亿十三多", max_size=40), LANGUAGES)
def test_no_text_differs_from_itself_in_an_exact_detail(text, language):
    assert warning(text, text, language, language) == ""


@pytest.mark.parametrize(
    ("spanish", "english", "doubted"),
    [
        ("Cayó en el barco de Moreno.", "Moreno fell on the ship of Moreno.", "Moreno"),
        ("Murió Ali Kadhafi.", "Gaddafi, also called Ali Kadhafi, died.", "Gaddafi, Kadhafi"),
        ("Cayó en el barco de Moreno.", "He fell on the ship of Moreno.", ""),
        ("Israel arma a los israelíes.", "Israel arms an Israeli force.", ""),
        ("Bulgaria cierra el puerto búlgaro.", "Bulgaria closes the Bulgarian port.", ""),
    ],
)
def test_a_translation_may_not_supply_a_name(spanish, english, doubted):
    assert warning(spanish, english, "es") == (doubted and f"A name may be wrong: {doubted}")


@pytest.mark.parametrize(
    ("name", "doubted"), [("Qiu Wenlan", ""), ("Wenlan Qiu", ""), ("Qiu Wenlong", "Qiu Wenlong")]
)
def test_a_person_in_pinyin_must_sound_like_the_characters(name, doubted):
    chinese, english = "墨西哥籍教师邱文澜获奖。", f"A prize went to the Mexican teacher {name}."
    expected = doubted and f"A name may be wrong: {doubted}"
    assert warning(chinese, english, "zh") == warning(english, chinese, "en", "zh") == expected
