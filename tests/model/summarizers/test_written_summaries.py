"""What becomes of a written sentence that the check doubts."""

import pytest

from chronoglot.model.faithfulness import Verdict, check
from chronoglot.model.summarizers.cross_lingual import translate_summaries
from chronoglot.model.translation.checked_translator import CheckedTranslator
from chronoglot.schemas.models import Hop, ModelRef, Route, TranslationPlan
from chronoglot.schemas.summaries import ArticleSummary

ARTICLE = {
    "en": ("The weather in Valdora was mild.", "Engineers from Valdora found a crack in the dam."),
    "es": (
        "El tiempo en Valdora fue suave.",
        "Los técnicos de Valdora hallaron fisuras en el dique.",
    ),
    "zh": ("天气温和。", "工程师在大坝上发现了裂缝。"),
}


def summary_of(written, language, as_read=()):
    english = {text: ARTICLE["en"][n] for own in ARTICLE.values() for n, text in enumerate(own)}
    route = Route(language, "en", (Hop("marian", ModelRef("A", ""), language, "en"),))
    translator = CheckedTranslator(
        TranslationPlan((route,) * (language != "en")),
        lambda asked: [[english[text]] for text, _ in asked],
        lambda claims: [Verdict("Wrong" * ("bomb" in each.passage.text)) for each in claims],
    )
    summary = ArticleSummary(
        article_id="a",
        language="en",
        summary=written,
        clues=(),
        source_language=language,
        original=ARTICLE[language],
        as_read=as_read,
        generated=True,
    )
    [found] = translate_summaries([summary], translator, "en")
    return found.summary, found.warning


@pytest.mark.parametrize(
    ("language", "written"),
    [
        ("en", "Engineers found a bomb in the dam."),
        ("es", "A bomb left fissures in Valdora's dique."),
    ],
)
def test_it_gives_way_to_the_sentence_that_it_retells(language, written):
    assert summary_of(written, language) == (ARTICLE["en"][1], "")


@pytest.mark.parametrize("language", ["es", "zh"])
def test_it_keeps_its_warning_where_no_sentence_is_seen_to_report_the_same(language):
    written = "Engineers from Valdora found a bomb in the dam."
    assert summary_of(written, language) == (written, "Wrong")


def test_what_its_articles_own_language_does_not_say_is_dropped():
    sound = "The weather was mild in Valdora."
    assert summary_of(f"{sound} A bomb killed the mayor of the town.", "en") == (sound, "")


@pytest.mark.parametrize("language", ["es", "zh"])
def test_the_translations_that_the_model_read_show_what_it_retells(language):
    retold, made_up = "Engineers from Valdora found a bomb in the dam.", "A bomb killed the mayor."
    sound = "The weather was mild in Valdora."
    found = summary_of(f"{sound} {retold} {made_up}", language, ARTICLE["en"])
    assert found == (f"{sound} {ARTICLE['en'][1]}", "")


def test_where_no_written_sentence_holds_the_opening_makes_up_the_length():
    written = "Engineers found a bomb in the dam. A bomb killed the mayor of the town."
    assert summary_of(written, "en") == (" ".join(ARTICLE["en"]), "")


def test_a_shortening_that_loses_its_hedge_gives_way_to_the_whole_sentence(entailment):
    article = (
        "Prosecutors opened an inquiry into the dam on Monday.",
        "The mayor is rumoured to have taken a bribe from the builder, which she denies.",
    )
    sound = "Prosecutors opened an inquiry into the dam."
    translator = CheckedTranslator(
        TranslationPlan(), lambda asked: [], lambda claims: check(claims, entailment)
    )
    summary = ArticleSummary(
        article_id="a",
        language="en",
        summary=f"{sound} The mayor has taken a bribe from the builder.",
        clues=(),
        source_language="en",
        original=article,
        generated=True,
    )
    [found] = translate_summaries([summary], translator, "en")
    assert found.summary == f"{sound} {article[1]}"


@pytest.mark.parametrize(("guess", "is_kept"), [("dam", True), ("bridge", False)])
def test_a_word_guessed_for_a_broken_translation_must_be_right(entailment, guess, is_kept):
    original = (
        "La presa de Orlu se rompió el lunes tras una semana de lluvias e inundó tres pueblos."
    )
    read = "The prey of Orlu broke the Monday after a week of rains and flooded three villages."
    written = f"The {guess} broke Monday after a week of heavy rains and flooded three villages."
    route = Route("es", "en", (Hop("marian", ModelRef("A", ""), "es", "en"),))
    translator = CheckedTranslator(
        TranslationPlan((route,)),
        lambda asked: [[read] for _ in asked],
        lambda claims: check(claims, entailment),
    )
    summary = ArticleSummary(
        article_id="a",
        language="en",
        summary=written,
        clues=(),
        source_language="es",
        original=(original,),
        as_read=(read,),
        generated=True,
    )
    [found] = translate_summaries([summary], translator, "en")
    assert found.summary == (written if is_kept else read)
