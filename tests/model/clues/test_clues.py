import itertools
import subprocess
import sys

import pytest
from hypothesis import given, strategies as st

from chronoglot.model.cgs.silver_pairs import cut_passages
from chronoglot.model.clues import extractors
from chronoglot.model.clues.articles import MOST_SENTENCES, article_text
from chronoglot.model.clues.extractors import load_extractor, resolve_extractor
from chronoglot.model.clues.graph import build_article_graph, clues_by_sentence
from chronoglot.model.clues.plain import plain_clues, rank_words
from chronoglot.model.faithfulness import Verdict
from chronoglot.model.summarizers import SentencePool, load_summarizer
from chronoglot.model.summarizers.articles import ARTICLE_SUMMARIZERS, summarize_article
from chronoglot.model.summarizers.cross_lingual import translate_articles, translate_summaries
from chronoglot.model.translation.checked_translator import CheckedTranslator
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import Hop, ModelRef, Route, TranslationPlan
from chronoglot.schemas.summaries import ArticleClues
from chronoglot.schemas.warnings import Concern

ENGLISH = (
    "The weather was mild for the season.",
    "Engineers from Valdora found a crack in the dam on Monday.",
    "Mayor Ines Corral said the dam would be drained.",
    "The crack in the dam worries Ines Corral and the engineers.",
)
SPANISH = (
    "Los ingenieros de Valdora hallaron una grieta en la presa.",
    "La alcaldesa Inés Corral dijo que la presa será vaciada.",
)
CHINESE = ("工程师在北京的大坝上发现了裂缝。", "市长说大坝将被排空。", "大坝的裂缝令居民担忧。")


def graph_of(sentences, clues=(), language="en"):
    article = ArticleClues(article_id="a", language=language, sentences=sentences, clues=clues)
    return build_article_graph(article)


def edges_of(graph):
    ends = zip(graph.edge_starts, graph.edge_ends, strict=True)
    return dict(zip(ends, graph.edge_weights, strict=True))


def document_of(*sentences):
    return Document(id="a", topic="all", language="en", published=None, sentences=sentences)


def test_algorithm_1_by_hand():
    graph = graph_of(ENGLISH, ("dam", "crack", "Ines Corral", "Valdora"))
    assert graph.vertices == (1, 2, 3)
    assert edges_of(graph) == {(1, 1): 3, (1, 2): 1, (1, 3): 2, (2, 2): 2, (2, 3): 2, (3, 3): 3}
    assert graph.vertex_weights == (6, 5, 7)


@given(st.lists(st.lists(st.sampled_from("abcdefg"), max_size=5), max_size=8))
def test_algorithm_1_against_its_pseudocode(sentences):
    held = [set(words) & set("abcd") for words in sentences]
    both = itertools.combinations_with_replacement(range(len(held)), 2)
    edges = {(i, j): len(held[i] & held[j]) for i, j in both if held[i] & held[j]}
    weights = {v: sum(w for ends, w in edges.items() if v in ends) for v in range(len(held))}
    graph = graph_of(tuple(map(" ".join, sentences)), tuple("abcd"))
    assert edges_of(graph) == edges
    assert dict(zip(graph.vertices, graph.vertex_weights, strict=True)) == {
        vertex: weight for vertex, weight in weights.items() if weight
    }


@pytest.mark.parametrize(
    ("sentence", "clues", "found"),
    [
        ("The damage to Adam.", ["dam"], []),
        ("The DAM's wall, the dam.", ["wall", "dam", "Dam", "..."], [1, 0]),
        ("Ines met Corral.", ["Ines Corral"], []),
        ("La présidente", ["pré", "présidente"], [1]),
        ("北京的大坝有NATO的人", ["大坝", "北 京", "nato", "京大"], [1, 0, 2]),
    ],
)
def test_clues_match_whole_words(sentence, clues, found):
    assert clues_by_sentence([sentence], clues) == [found]


def test_textrank_on_a_star():
    # hub = 0.15 + 0.85 * 2 * leaf, and leaf = 0.15 + 0.85 * hub / 2
    ranks = rank_words([["hub", "a"], ["hub", "b"], ["alone"]])
    assert ranks == pytest.approx({"hub": 1.459, "a": 0.770, "b": 0.770, "alone": 0.15}, abs=0.005)


def test_plain_clues_are_keywords_names_and_numbers():
    assert plain_clues(ENGLISH, "en", 1) == ["dam"]
    assert {"Ines Corral", "crack"} < set(plain_clues(ENGLISH, "en", 20))
    assert set(plain_clues(CHINESE, "zh", 2)) == {"大坝", "裂缝"}
    assert set(plain_clues(["Hay 100.000 presas."], "es", 5)) == {"100.000", "presas"}
    assert plain_clues(["It is.", ""], "en", 5) == []


@given(st.lists(st.text(max_size=30), max_size=4), st.sampled_from(["en", "zh", "tr", "xx"]))
def test_any_text_gets_a_summary_from_every_summarizer(sentences, language):
    graph = graph_of(tuple(sentences), tuple(plain_clues(sentences, language, 5)), language)
    for name in ARTICLE_SUMMARIZERS:
        assert len(summarize_article(graph, name, 2).original) == min(2, len(sentences))


@pytest.mark.parametrize(
    ("language", "sentences", "expected"),
    [
        ("en", ENGLISH, {"dam", "crack", "Ines Corral", "Valdora"}),
        ("es", SPANISH, {"presa", "grieta", "Inés Corral", "Valdora"}),
        ("zh", CHINESE, {"大坝", "裂缝", "北京"}),
    ],
)
def test_spacy_finds_keywords_and_entities(language, sentences, expected):
    if (name := resolve_extractor("auto", language)) == "plain":
        pytest.skip(f"needs a spaCy pipeline for {language}")
    extract = load_extractor(name, language)
    assert expected <= set(extract(sentences, 20))
    assert len(extract(sentences, 2)) == 2
    assert extract([], 20) == extract(["!"], 20) == []


def test_a_missing_pipeline_means_plain_tokens_or_an_error(monkeypatch):
    monkeypatch.setattr(extractors, "find_spec", lambda name: None)
    assert resolve_extractor("auto", "de") == "plain"
    with pytest.raises(InputError, match="python -m spacy download de_core_news_sm"):
        resolve_extractor("spacy", "de")
    with pytest.raises(InputError, match="de_core_news_md is not installed"):
        load_extractor("de_core_news_md", "de")
    with pytest.raises(InputError, match="not 'sw'"):
        resolve_extractor("spacy", "sw")
    with pytest.raises(InputError, match="'antigravity' is not a clue extractor"):
        load_extractor("antigravity", "en")


@pytest.mark.parametrize(
    ("name", "chosen"), [("lead", 0), ("agc", 3), ("textrank", 3), ("lexrank", 3), ("agc-lead", 3)]
)
def test_the_best_sentence(name, chosen):
    graph = graph_of(ENGLISH, ("dam", "crack", "Ines Corral", "Valdora"))
    assert summarize_article(graph, name, 1).summary == ENGLISH[chosen]
    assert summarize_article(graph, name, 9).summary == " ".join(ENGLISH)


def test_agc_lead_weighs_position_and_what_is_already_said():
    sentences = ("Pumps, valves.", "Pumps, valves, yes.", "Bridges, tunnels.", "Tunnels, bridges.")
    # Each weighs 4. Priors are 1, .81, .72 and .66, and the first choice leaves the second 0.7.
    assert ARTICLE_SUMMARIZERS["agc-lead"](graph_of(sentences), 4) == [0, 2, 1, 3]
    assert ARTICLE_SUMMARIZERS["agc-lead"](graph_of(sentences, ("bridges", "tunnels")), 1) == [2]


def test_with_no_clue_agc_gives_the_lead():
    assert summarize_article(graph_of(CHINESE, (), "zh"), "agc", 2).summary == "".join(CHINESE[:2])


def test_agc_ranks_a_days_sentences():
    pool = SentencePool([*ENGLISH, ENGLISH[3]], ["en"] * 5)
    ranked = load_summarizer("agc").rank(pool, 5)
    assert ({*ranked[:2]}, ranked[2:]) == ({1, 3}, [2, 0, 4])


def test_flawed_sentences_are_used_only_if_there_are_no_others():
    menu, story = Sentence("Home | Sport", "menu"), Sentence(ENGLISH[1])
    assert article_text(document_of(menu, story, story)).sentences == (story.text,)
    assert article_text(document_of(menu)).sentences == (menu.text,)
    endless = document_of(*(Sentence(str(number)) for number in range(5000)))
    assert len(article_text(endless).sentences) == MOST_SENTENCES


def test_silver_passages_and_their_extracts(monkeypatch):
    clues = ["dam", "crack", "Ines Corral"]
    monkeypatch.setattr("chronoglot.model.cgs.silver_pairs.plain_clues", lambda *_: clues)
    document = document_of(Sentence("Share", "fragment"), *map(Sentence, ENGLISH))
    pairs = list(cut_passages(document, 3, 1))
    assert [pair.text.split("\n") for pair in pairs] == [
        list(ENGLISH[start:end]) for start, end in ((0, 2), (1, 4), (2, 4))
    ]
    assert [pair.extract for pair in pairs] == [ENGLISH[1], ENGLISH[3], ENGLISH[3]]


def _shout(segments):
    return [[] if "weather" in text else [text.upper()] for text, _ in segments]


SHOUTER = CheckedTranslator(
    TranslationPlan((Route("en", "es", (Hop("marian", ModelRef("loud", ""), "en", "es"),)),)),
    _shout,
    lambda claims: [Verdict("Too loud" * ("DRAINED" in each.passage.text)) for each in claims],
)
"""Translates into capitals, fails on the weather, and doubts what the mayor said."""


def test_a_runner_up_replaces_a_failed_translation_and_with_none_the_original_stays():
    summaries = [summarize_article(graph_of(s), "lead", 2) for s in (ENGLISH, ENGLISH[:1])]
    found, lost = translate_summaries(summaries, SHOUTER, "es")
    assert (found.summary, found.language) == (f"{ENGLISH[1]} {ENGLISH[3]}".upper(), "es")
    assert (found.original, found.runners_up, found.warning) == (ENGLISH[1::2], ENGLISH[2:3], "")
    assert (lost.summary, lost.language, lost.warning) == (ENGLISH[0], "en", Concern.FAILED)


def test_a_doubtful_sentence_with_no_stand_in_warns_of_the_summary():
    summary = summarize_article(graph_of(ENGLISH[1:3]), "lead", 2)
    [found] = translate_summaries([summary], SHOUTER, "es")
    assert (found.original, found.warning) == (ENGLISH[1:3], "Too loud")


def test_translated_articles_remember_their_originals():
    articles = [graph_of(ENGLISH[::3]), graph_of(ENGLISH[:1])]
    found, lost = translate_articles(articles, SHOUTER, "es")
    assert found.sentences == (ENGLISH[3].upper(),)
    assert (found.originals, found.translated_from, lost) == (ENGLISH[3:], "en", articles[1])


def test_the_launcher_reads_a_checkpoint_without_torch_or_spacy(checkpoint):
    script = (
        "import sys, chronoglot.pipelines.jobs.summarize as job\n"
        f"print(job.choose_author('cgs', {checkpoint!r}, None)[1].manifest.source_language)\n"
        "job.resolve_extractor('auto', 'en')\n"
        "print({'torch', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "es\nset()\n"


def test_chinese_clues_are_whole_words_and_names():
    sentences = (
        "朝鲜领导人金正恩周一视察了东部的导弹基地。",
        "国防部发言人卡琳·皮埃尔说这是刺激性的举动。",
        "金正恩下令再次发射导弹，国防部发表了声明。",
    )
    clues = plain_clues(sentences, "zh", 20)
    assert {"金正恩", "导弹", "国防部", "卡琳·皮埃尔", "刺激性"} <= set(clues)
    assert not {"部发", "激性", "金正", "正恩"} & set(clues)
