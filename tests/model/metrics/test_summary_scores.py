import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer
from scipy.optimize import linear_sum_assignment

from chronoglot.model.metrics.summaries.meteor import meteor
from chronoglot.model.metrics.summaries.moverscore import earth_movers_distance
from chronoglot.model.metrics.summaries.scoring import (
    SummaryScorer,
    by_article_length,
    default_bert,
    rouge_f1,
)
from chronoglot.model.metrics.summaries.wordnet import find_wordnet

WORDS = st.sampled_from(["dam", "crack", "town", "flood", "rain", "wall"])


@given(st.lists(WORDS, max_size=12), st.lists(WORDS, max_size=12))
def test_rouge_agrees_with_rouge_score(summary, reference):
    summary, reference = " ".join(summary), ".\n".join(reference)
    theirs = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(reference, summary)
    expected = {name: score.fmeasure for name, score in theirs.items()}
    assert rouge_f1(summary, reference, "en") == pytest.approx(expected)


def test_chinese_rouge_goes_by_character():
    expected = {"rouge1": 2 * 4 / 9, "rouge2": 2 * 2 / 7, "rougeL": 2 * 2 / 9}
    assert rouge_f1("裂缝，大坝", "大坝有裂缝。", "zh") == pytest.approx(expected)


def test_meteor_by_hand():
    # "the dam cracked" and "badly" are 4 matches in 2 chunks, of 5 and 4 words.
    expected = 0.8 / (0.85 * 0.8 + 0.15) * (1 - 0.6 * 0.5**0.2)
    assert meteor("The dam cracks very badly", "The dam cracked badly.", "en") == pytest.approx(
        expected
    )
    assert (meteor("大坝", "大坝。", "zh"), meteor("", "dam", "en")) == (1, 0)


def test_meteor_aligns_repeated_words_in_few_chunks():
    assert meteor("the wall the dam", "the dam the wall", "en") == pytest.approx(1 - 0.6 * 0.5**0.2)


@given(st.lists(WORDS, unique=True), st.lists(WORDS, unique=True))
def test_meteor_agrees_with_nltk_where_the_alignment_is_unique(summary, reference):
    summary.append("today")
    no_synonyms = SimpleNamespace(synsets=lambda word: [])
    settings = {"alpha": 0.85, "beta": 0.2, "gamma": 0.6, "wordnet": no_synonyms}
    expected = single_meteor_score(reference, summary, **settings)
    assert meteor(" ".join(summary), " ".join(reference), "en") == pytest.approx(expected)


def test_meteor_matches_wordnet_synonyms():
    if not (wordnet := find_wordnet()):
        pytest.skip("needs WordNet")
    assert meteor("doctors bought cars", "physicians purchased automobiles", "en", wordnet) == 1
    assert meteor("doctors", "automobiles", "en", wordnet) == 0


def test_the_signature_says_whether_there_were_synonyms(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    assert SummaryScorer("en").signature.endswith("|synonyms:none")

    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora/wordnet.zip", "w") as archive:
        for part in ("noun", "verb", "adj", "adv"):
            index = "  1 WordNet 9.9 Copyright\ndam n 1 0 1 0 007\ndyke n 2 0 2 0 001 007\n"
            archive.writestr(f"wordnet/index.{part}", index)
            archive.writestr(f"wordnet/{part}.exc", "")
    monkeypatch.delenv("WNSEARCHDIR")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    scorer = SummaryScorer("en")
    assert scorer.signature.endswith("|synonyms:wordnet-9.9")
    assert scorer.score(["dams"], ["dyke"])[0]["meteor"] == 1


def test_earth_movers_distance():
    distances = np.array([[0.0, 1], [2, 0]])
    moved = earth_movers_distance(np.array([0.2, 0.8]), np.array([0.5, 0.5]), distances)
    assert moved == pytest.approx(0.3 * 2)
    distances, equal = np.random.default_rng(0).random((7, 7)), np.full(7, 1 / 7)
    matched = distances[linear_sum_assignment(distances)].mean()
    assert earth_movers_distance(equal, equal, distances) == pytest.approx(matched)


def test_moverscore_sees_meaning_that_rouge_misses():
    scorer = SummaryScorer("en", default_bert("en"))
    reference = "Doctors bought cars."
    summaries = [reference, "Physicians purchased automobiles.", "Snow is falling.", "!"]
    same, close, far, empty = scorer.score(summaries, [reference] * 4)
    assert close["rouge1"] == far["rouge1"] == empty["moverscore"] == 0
    assert close["moverscore"] > far["moverscore"] + 0.2
    assert same["moverscore"] == pytest.approx(1, abs=1e-3)
    assert "|moverscore:distilbert/distilbert-base-uncased@" in scorer.signature


def test_the_breakdown_by_length():
    rows = [{"rougeL": score} for score in (0.5, 0.3, 0.25, 0.1)]
    bands = by_article_length(rows, ["word " * n for n in (1, 99, 100, 5000)])
    assert [(b.start, b.end, b.articles) for b in bands] == [
        (0, 100, 2),
        (100, 200, 1),
        (900, None, 1),
    ]
    assert [band.rouge_l_change for band in bands] == pytest.approx([0, -0.15, -0.3])
