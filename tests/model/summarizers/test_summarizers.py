import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, strategies as st

from chronoglot.model.summarizers import SUMMARIZERS, SentencePool, load_summarizer
from chronoglot.model.summarizers.corerank import CoreRank, core_numbers, graph_of_words
from chronoglot.model.summarizers.elsa import Elsa, itemset_matrix
from chronoglot.model.summarizers.embeddingrank import EmbeddingRank
from chronoglot.model.summarizers.submodular import SubModular
from chronoglot.model.summarizers.textrank_bm25 import TextRankBm25
from chronoglot.schemas.errors import InputError

PAPER = ["textrank-bm25", "corerank", "elsa", "submodular", "centroid-opt", "embeddingrank"]


def unit(rows):
    rows = np.array(rows, dtype=np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def of_texts(*texts, language="en"):
    vectors = unit(np.random.default_rng(1).normal(size=(len(texts), 8)))
    return SentencePool(texts, [language] * len(texts), vectors)


def of_vectors(rows):
    return SentencePool([f"s{i}" for i in range(len(rows))], ["en"] * len(rows), unit(rows))


def test_textrank_bm25_by_hand():
    pool = of_texts("river bridge", "bridge storm", "storm mayor", "tulip", "violin trumpet flute")
    # Five sentences of mean length 2. "bridge" and "storm" are in two each, so their IDF is
    # ln(3.5 / 2.5), and a single use in a sentence of mean length weighs 2.2 / (1 + 1.2) = 1.
    edges = np.zeros((5, 5))
    edges[0, 1] = edges[1, 0] = edges[1, 2] = edges[2, 1] = math.log(1.4)
    assert TextRankBm25().similarities(pool) @ np.eye(5) == pytest.approx(edges)
    assert TextRankBm25().rank(pool, 5) == [1, 0, 2, 3, 4]


def test_bm25_floors_the_idf_of_common_terms_and_favours_short_sentences():
    pool = of_texts("river", "river bridge storm", "tulip violin")
    # "river" has IDF -ln(5/3) and four terms have +ln(5/3), so it gets 0.25 of their mean.
    idf = 0.25 * 3 / 5 * math.log(5 / 3)
    edges = TextRankBm25().similarities(pool) @ np.eye(3)
    assert edges[0, 1] == pytest.approx(idf * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 3 / 2)))
    assert edges[1, 0] == pytest.approx(idf * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 1 / 2)))


def test_core_numbers_by_hand():
    # A triangle 0-1-2 whose edge 0-1 is doubled, and 3 hanging from 2. Peeling takes 3 at degree 1,
    # then 2 at degree 2, which leaves 0 and 1 with 2.
    graph = graph_of_words([[0, 1, 2, 0], [1, 0], [2, 3], [4, 4]], 5, window=2)
    assert graph.toarray()[0].tolist() == [0, 2, 1, 0, 0]
    assert core_numbers(graph).tolist() == [2, 2, 2, 1, 0]


def test_corerank_by_hand():
    pool = of_texts("bridge river storm", "river bridge", "storm tulip")
    # Cores: bridge, river and storm 2, tulip 1. Sums over neighbours: 4, 4, 5 and 2, of 15.
    # Each new keyword earns 6 / 4.
    corerank = CoreRank(keyword_share=1, length_exponent=1)
    steps = corerank.gains(pool)
    assert next(steps) == pytest.approx([(13 / 15 + 4.5) / 3, (8 / 15 + 3) / 2, (7 / 15 + 3) / 2])
    assert steps.send(0)[1:] == pytest.approx([8 / 15 / 2, (7 / 15 + 1.5) / 2])
    assert corerank.rank(pool, 3) == [0, 2, 1]


def test_elsa_by_hand():
    pool = of_texts("river mayor", "river bridge", "bridge storm", "tulip violin", "tulip flute")
    pool = of_texts(*pool.texts, "river bridge trumpet")
    # Itemsets: {river} in 0, 1, 5; {bridge} in 1, 2, 5; both in 1, 5; {tulip} in 3, 4. The squared
    # singular values are (7 ± √41) / 2, 2 and 1; the first and tulip's pass a quarter of the top.
    # The first concept is (1, 1, x) scaled, with 5 + 2x = (7 + √41) / 2.
    x = (math.sqrt(41) - 3) / 4
    one, three = np.array([1, 2 + x]) / math.sqrt(2 + x * x)
    steps = Elsa().gains(pool)
    assert next(steps) == pytest.approx([one, three, one, 1, 1, three])
    left = one * (1 - 1 / math.sqrt(3))
    assert steps.send(1) == pytest.approx([left, 0, left, 1, 1, 0])
    assert Elsa().rank(pool, 4) == [1, 3, 0, 2]


@given(st.lists(st.lists(st.integers(0, 4), max_size=5), min_size=1, max_size=9))
def test_itemsets_equal_those_of_exhaustive_search(sentences):
    subsets = [{term for term in range(5) if bits >> term & 1} for bits in range(1, 32)]
    rows = {tuple(subset <= set(sentence) for sentence in sentences) for subset in subsets}
    frequent = sorted(row for row in rows if sum(row) >= 2)
    assert sorted(map(tuple, itemset_matrix(sentences, 2, 100).tolist())) == frequent
    supports = sorted(map(sum, frequent), reverse=True)
    assert itemset_matrix(sentences, 2, 3).sum(axis=1).tolist() == supports[:3]


def test_submodular_by_hand():
    pool = of_vectors([[1, 0], [1, 0], [1, 0], [0, 1]])
    # Mean similarities are 3/4, 3/4, 3/4 and 1/4, which at saturation 1 are also the caps.
    submodular = SubModular(saturation=1, diversity=2, cluster_share=0.5)
    steps = submodular.gains(pool)
    assert next(steps) == pytest.approx([9 / 4 + 2 * math.sqrt(0.75)] * 3 + [1 / 4 + 1])
    again = 2 * (math.sqrt(1.5) - math.sqrt(0.75))
    assert steps.send(0)[1:] == pytest.approx([again, again, 1.25])
    assert submodular.rank(pool, 4) == [0, 3, 1, 2]


def test_submodular_gains_are_differences_of_its_objective():
    pool = of_vectors(np.random.default_rng(2).normal(0.3, size=(40, 6)))
    weights = np.maximum(pool.vectors @ pool.vectors.T, 0).astype(float)

    def objective(summary):
        coverage = np.minimum(weights[:, summary].sum(axis=1), 5 * weights.mean(axis=1)).sum()
        return coverage + 6 * math.sqrt(weights.mean(axis=1)[summary].sum())

    expected = []
    while rest := [i for i in range(40) if i not in expected]:
        expected.append(max(rest, key=lambda i: objective([*expected, i])))
    assert SubModular(cluster_share=0.01).rank(pool, 40) == expected


def test_centroid_opt_by_hand():
    # The centroid is (2.4, 2.4). Sentence 1 is closest, and (0.8, 0.6) + (0.6, 0.8) is exact. Then
    # 0 and 3 tie.
    centroid = load_summarizer("centroid-opt")
    assert centroid.rank(of_vectors([[1, 0], [4, 3], [3, 4], [0, 1]]), 4) == [1, 2, 0, 3]
    # The centroid is (2, 1): (1, 0) + (0, 1) has a cosine of 0.95 with it, and (2, 0) only 0.89.
    assert centroid.rank(of_vectors([[1, 0], [1, 0], [0, 1]]), 2) == [0, 2]


def test_centroid_opt_equals_a_plain_search_on_a_long_ranking():
    pool = of_vectors(np.random.default_rng(3).normal(0.2, size=(130, 16)))
    vectors = np.round(pool.vectors.astype(float) * 2**18) / 2**18
    centroid, expected = vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0)), []
    for _ in vectors:
        summaries = vectors[expected].sum(axis=0) + vectors
        cosines = summaries @ centroid / np.linalg.norm(summaries, axis=1)
        cosines[expected] = -2
        expected.append(int(cosines.argmax()))
    assert load_summarizer("centroid-opt").rank(pool, 130) == expected


def test_embeddingrank_by_hand():
    pool = of_vectors([[0, 1], [1, 0], [4, 3], [24, 7]])
    # Similarities run from 0 to 1, so the threshold is 0.6. Above it: 1-2 by 0.2, 1-3 by 0.36 and
    # 2-3 by 0.336.
    assert next(EmbeddingRank().gains(pool)) == pytest.approx([0, 0.56, 0.536, 0.696], abs=1e-5)
    assert EmbeddingRank().rank(pool, 4) == [3, 1, 2, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PAPER)
class TestEverySummarizer:
    @given(st.lists(st.text(max_size=8) | st.sampled_from(["the of", "river", "river dam", ""])))
    def test_ranks_any_pool_and_short_answers_start_long_ones(self, name, texts):
        summarizer, pool = load_summarizer(name), of_texts(*texts)
        ranking = summarizer.rank(pool, len(texts) + 1)
        assert sorted(ranking) == list(range(len(texts)))
        assert summarizer.rank(pool, 2) == ranking[:2]
        assert summarizer.rank(pool, 0) == []

    @pytest.mark.parametrize("texts", [[], ["A dam."], ["It is.", "So it was."], ["Dam."] * 3])
    def test_pools_with_nothing_to_compare_keep_their_order(self, name, texts):
        pool = SentencePool(texts, ["en"] * len(texts), unit(np.ones((len(texts), 4))))
        assert load_summarizer(name).rank(pool, 3) == list(range(len(texts)))

    def test_repeats_come_last(self, name):
        texts = ["The dam broke.", "the dam broke", "THE DAM BROKE!", "Tulips bloom."]
        pool = SentencePool(texts, ["en"] * 4, unit([[1, 0], [1, 0], [1, 0], [0, 1]]))
        assert load_summarizer(name).rank(pool, 4) == [0, 3, 1, 2]

    def test_finds_the_central_chinese_sentence(self, name):
        texts = ["球队赢得比赛", "洪水淹没农田", "洪水冲毁大桥，居民撤离", "大桥封闭", "居民回家"]
        vectors = unit([[0, 0, 0, 1], [3, 1, 1, 0], [1, 1, 1, 0], [1, 3, 1, 0], [1, 1, 3, 0]])
        assert load_summarizer(name).rank(SentencePool(texts, ["zh"] * 5, vectors), 1) == [2]

    def test_its_row_says_whether_it_needs_vectors(self, name):
        pool = SentencePool(["A dam."], ["en"])
        if SUMMARIZERS[name].needs_vectors:
            with pytest.raises(ValueError, match="needs one vector for each sentence"):
                load_summarizer(name).rank(pool, 1)
        else:
            assert load_summarizer(name).rank(pool, 1) == [0]


def test_unknown_summarizer():
    with pytest.raises(InputError, match=r"Unknown summarizer 'lsa'\. Choose from: .*elsa"):
        load_summarizer("lsa")


def test_tables_of_names_import_no_numpy():
    code = "import sys, chronoglot.model.summarizers, chronoglot.model.ranking; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
