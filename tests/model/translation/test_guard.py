import pytest
from hypothesis import given, strategies as st

from chronoglot.model.translation.guard import flaw

SPANISH = "El alcalde cerró las escuelas de la ciudad porque el río seguía subiendo."


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("The mayor closed the city's schools because the river kept rising.", ""),
        (" ... ", "empty"),
        ("The mayor closed the schools of the city of the city of the city.", "repetition"),
        ("The mayor closed the schools because no no no no river rose.", "repetition"),
        ("The mayor closed the schools as the river rossssssssssse.", "repetition"),
        ("The mayor did.", "length"),
        (SPANISH.upper(), "untranslated"),
        ("The mayor shut las escuelas de la ciudad porque el río seguía rising.", "untranslated"),
        ("Der Bürgermeister schloss die Schulen, weil der Fluss weiter stieg.", "language"),
        ("Le maire a fermé les écoles de la ville parce que le fleuve montait.", "language"),
        ("Мэр закрыл городские школы, потому что река продолжала подниматься.", "language"),
    ],
)
def test_flaws(translation, expected):
    assert flaw(SPANISH, translation, "es", "en") == expected


def test_chinese():
    chinese, english = "3月5日,30万人离开了这座城市。", "On 5 March, 300,000 people left the city."
    assert flaw(chinese, english, "zh", "en") == ""
    assert flaw(english, chinese, "en", "zh") == ""
    assert flaw(chinese, "On 5 March, 300,000 people 离开了这座 city.", "zh", "en") == "language"
    assert flaw(english, "Le 5 mars, 300 000 personnes sont parties.", "en", "zh") == "language"


def test_what_the_original_does_is_no_flaw():
    assert flaw("Gritaban no, no, no, no.", "They shouted no, no, no, no.", "es", "en") == ""
    names = "Ana Ruiz, Omar Haddad, Lena Fischer, Paolo Conti"
    assert flaw(f"Vinieron {names}.", f"They were joined by {names}.", "es", "en") == ""


@given(st.text(), st.text(), st.sampled_from(["en", "zh", "ja", "ko", "ru", "ar", "th", "zz"]))
def test_any_text_gets_a_verdict_and_a_copy_is_refused(original, translation, target):
    verdicts = {"", "empty", "repetition", "length", "untranslated", "language"}
    assert flaw(original, translation, "es", target) in verdicts
    assert flaw(original, original, "es", target)
