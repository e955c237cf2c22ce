"""The check, with the real embedder."""

import pytest
from hypothesis import given, strategies as st

from chronoglot.model.embedding import load_embedder, resolve_embedder
from chronoglot.model.faithfulness import Claim, check
from chronoglot.schemas.summaries import Passage
from chronoglot.schemas.warnings import Concern


@pytest.fixture(scope="module")
def embedder():
    return load_embedder(resolve_embedder(), "cpu", threads=1)


def warning(original, translation, source, target="en", embedder=None, may_invent=False):
    claim = Claim.of_translation(original, translation, source, target, may_invent)
    return check([claim], embedder)[0].warning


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
        ("de", "Vierzehn Männer gingen.", "14 men left.", "Four men left.", Concern.NUMBER),
        ("zh", "30万人离开了。", "300,000 people left.", "30,000 people left.", Concern.NUMBER),
        ("fr", "Il ne partira pas.", "He won't leave.", "He will leave.", Concern.NEGATION),
        ("it", "Il ponte è chiuso.", "The bridge is shut.", "It is not shut.", Concern.NEGATION),
        ("es", "No quiso irse.", "He refused to leave.", "He wanted to leave.", Concern.NEGATION),
    ],
)
def test_exact_details(source, original, true, false, concern):
    assert warning(original, true, source) == ""
    assert warning(original, false, source).startswith(concern)


ARREST = "Le général Karim a fait arrêter le ministre Dupont à Alger."


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("General Karim had minister Dupont arrested in Algiers.", ""),
        (
            "General Karim had minister Whitaker arrested in Algiers.",
            "A name may be wrong: Whitaker",
        ),
        (
            "General Dupont had minister Karim arrested in Algiers.",
            "Two names may have changed places: Dupont, Karim",
        ),
        ("General Karim had poet Dupont praised in Algiers.", Concern.MEANING),
    ],
)
def test_names_roles_and_words(embedder, translation, expected):
    found = warning(ARREST, translation, "fr", embedder=embedder, may_invent=True)
    assert found.startswith(expected)
    assert bool(found) == bool(expected)


def test_a_model_that_invents_must_match_more_closely(embedder):
    pair = ("Le gouvernement a fermé les écoles du quartier.", "The government sold the farms.")
    [verdict] = check([Claim.of_translation(*pair, "fr", "en", may_invent=True)], embedder)
    assert verdict.warning.startswith(Concern.MEANING)
    loose = ("Le gouvernement a fermé les écoles.", "Ministers have shut down the classrooms.")
    found = [warning(*loose, "fr", embedder=embedder, may_invent=each) for each in (False, True)]
    assert list(map(bool, found)) == [False, True]


def test_a_summary_may_leave_things_out_but_not_add_them(embedder):
    sources = (
        Passage("Los soldados cerraron el puente el lunes.", "es"),
        Passage("Forty houses were flooded.", "en"),
    )

    def verdict(text):
        return check([Claim(Passage(text, "en"), sources, whole=False)], embedder)[0].warning

    assert verdict("The soldiers closed the bridge.") == ""
    assert verdict("The soldiers closed 50 bridges.") == "A number may be wrong: 50"
    assert verdict("The soldiers closed the bridge in Hamburg.") == "A name may be wrong: Hamburg"


LANGUAGES = st.sampled_from(["en", "es", "de", "zh", "ru", "ar", "th", "zz"])


@given(st.text(max_size=40) | st.text("0123456789.,: mMay万", max_size=40), LANGUAGES)
def test_no_text_differs_from_itself_in_an_exact_detail(text, language):
    assert warning(text, text, language, language) == ""


@given(original=st.text(max_size=20), translation=st.text(max_size=20), source=LANGUAGES)
def test_any_pair_gets_a_verdict(embedder, original, translation, source):
    found = warning(original, translation, source, embedder=embedder)
    assert found.partition(": ")[0] in ("", *Concern)


def test_an_inventor_may_not_drop_a_quotation_or_a_clause(embedder):
    original = "Le maire a qualifié la décision de « scandale » devant le conseil."
    kept = 'The mayor called the decision a "scandal" before the council.'
    assert warning(original, kept, "fr", embedder=embedder, may_invent=True) == ""
    lost = warning(original, kept.replace('"', ""), "fr", embedder=embedder, may_invent=True)
    assert lost == Concern.MEANING.about(["scandale"])
    original = "El tren salió de la estación central y los viajeros, entre lágrimas, cantaban."
    cut = "The train left the central station with the travellers."
    assert "lágrimas" in warning(original, cut, "es", embedder=embedder, may_invent=True)
