import datetime as dt
import itertools
import runpy
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from chronoglot.model.metrics import porter
from chronoglot.model.metrics.rouge import Passage, rouge
from chronoglot.model.metrics.timelines import score_timeline
from chronoglot.model.metrics.tokenizers import classic_tokens, split_punctuation, unicode_tokens
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import MEASURES, VARIANTS


def may(day):
    return dt.date(2030, 5, day)


def precision_recall(ratios):
    return pytest.approx((ratios["precision"], ratios["recall"]))


PREDICTED = {may(1): ["dam broke"], may(4): ["mayor quit"], may(5): ["town flooded"]}
REFERENCE = {may(1): ["old dam broke"], may(6): ["mayor quit"]}


@pytest.mark.parametrize(
    ("variant", "precision", "recall"),
    [
        ("concat", 4 / 6, 4 / 5),
        ("agreement", 2 / 6, 2 / 5),
        # By date alone, the 6th goes to the 5th, with which it shares no word.
        ("align", 2 / 6, 2 / 5),
        # With content it goes to the 4th: two words at a third of their worth.
        ("align+", (2 + 2 / 3) / 6, (2 + 2 / 3) / 5),
        ("align+m:1", (2 + 2 / 3) / 6, (2 + 2 / 3) / 5),
    ],
)
def test_variants_by_hand(variant, precision, recall):
    scores = score_timeline(PREDICTED, [REFERENCE], "en")
    assert precision_recall(scores[variant]["rouge1"]) == (precision, recall)
    assert scores["date"] == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4})


def test_many_to_one_lets_two_days_share_a_reference_day():
    scores = score_timeline({may(1): ["dam"], may(2): ["dam"]}, [{may(1): ["dam"]}], "en")
    assert precision_recall(scores["align+"]["rouge1"]) == (1 / 2, 1)
    assert precision_recall(scores["align+m:1"]["rouge1"]) == (1.5 / 2, 1)


def test_several_references_pool_their_counts():
    scores = score_timeline(PREDICTED, [REFERENCE, {may(5): ["town flooded"]}], "en")
    assert precision_recall(scores["date"]) == (2 / 3, 2 / 3)
    assert precision_recall(scores["agreement"]["rouge1"]) == (4 / 12, 4 / 7)
    assert precision_recall(scores["agreement"]["rouge2"]) == (2 / 6, 2 / 4)
    assert scores["signature"].startswith("rouge:unicode|lang:en|refs:2|split:no|version:")


def test_ecl_and_fcl_cut_both_timelines_by_publication_days():
    published = {"en": {may(1), may(5)}, "fr": {may(1), may(4), may(6)}}
    scores = score_timeline(PREDICTED, [REFERENCE], "en", published=published)
    assert list(scores) == ["date", *VARIANTS, "ecl", "fcl", "signature"]
    assert list(scores["ecl"]) == list(scores["fcl"]) == ["date", *VARIANTS]
    assert precision_recall(scores["fcl"]["date"]) == (1 / 2, 1)
    assert precision_recall(scores["fcl"]["concat"]["rouge1"]) == (2 / 4, 2 / 3)
    assert scores["ecl"]["date"]["f1"] == 0
    assert precision_recall(scores["ecl"]["align"]["rouge2"]) == (1 / 3, 1 / 3)


@pytest.mark.parametrize("skipped", [{}, {may(6): []}])
def test_ecl_is_zero_without_foreign_sentences_and_null_without_reference_days(skipped):
    predicted = {may(1): ["mayor quit"]} | skipped
    scores = score_timeline(
        predicted, [REFERENCE], "en", published={"en": {may(1)}, "fr": {may(6)}}
    )
    assert {scores["ecl"][v][m]["f1"] for v in VARIANTS for m in MEASURES} == {0}
    assert scores["ecl"]["date"]["f1"] == len(skipped)
    assert score_timeline(predicted, [REFERENCE], "en", published={"en": {may(1)}})["ecl"] is None
    assert score_timeline(predicted, [REFERENCE], "en", published={"fr": {may(1)}})["fcl"] is None


def test_averages_precision_and_recall_before_f1():
    def scored(predicted, reference, published):
        only = {"variants": ["align+m:1"], "measures": ["rouge2"]}
        return score_timeline(predicted, [reference], "en", "unicode", published, **only)

    average_scores = runpy.run_path(Path(__file__).parents[3] / "benchmarks/mean_scores.py")[
        "average_scores"
    ]
    one, three = {may(1): []}, {may(1): [], may(2): [], may(3): []}
    mean = average_scores([scored(one, three, None), scored(three, one, {"en": {may(1)}})])
    assert list(mean) == ["date", "align+m:1", "ecl", "fcl", "signature"]
    assert list(mean["align+m:1"]) == ["rouge2"]
    assert mean["date"]["f1"] == pytest.approx(2 / 3)
    assert (mean["ecl"], mean["fcl"]["date"]["f1"]) == (None, 1)
    assert mean["signature"].endswith("|timelines:2")


def test_tokens_of_each_mode():
    assert classic_tokens("The geese's anti-flood déluge") == ["goose", "anti", "flood", "luge"]
    assert unicode_tokens("Las inundaciones del an\u0303o", "es") == ["las", "inund", "del", "año"]
    assert unicode_tokens("大坝2030年决堤。", "zh") == ["大", "坝", "2030", "年", "决", "堤"]
    assert [*map(porter.stem, ["professional", "agreement"])] == ["profess", "agreem"]


def test_chinese_days_are_aligned_by_their_characters():
    scores = score_timeline(
        {may(4): ["市长辞职"], may(5): ["洪水"]}, [{may(6): ["市长已辞职"]}], "zh"
    )
    assert scores["align+m:1"]["rouge1"]["recall"] == pytest.approx(4 / 3 / 5)


def test_classic_mode_spaces_punctuation_as_the_references_do():
    assert split_punctuation("L'eau, Ana's 1,200 well-dug wells.") == (
        "L' eau , Ana 's 1,200 well-dug wells ."
    )
    predicted = {may(4): ["Mayor, council, police."], may(5): ["Rain."]}
    spaced = score_timeline(predicted, [{may(6): ["Mayor , council , police ."]}], "en", "classic")
    assert spaced["align+"]["rouge1"]["recall"] == pytest.approx(1 / 3)
    assert "split:yes" in spaced["signature"]
    assert "split:no" in score_timeline(predicted, [predicted], "en", "classic")["signature"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"references": [{}]}, "no reference has an entry"),
        ({"mode": "perl"}, "Unknown ROUGE mode 'perl'. Choose from: unicode, classic"),
        ({"measures": ["rouge3"]}, "Unknown ROUGE variant or measure 'rouge3'"),
    ],
)
def test_wrong_calls(arguments, message):
    with pytest.raises(InputError, match=message):
        score_timeline(PREDICTED, **{"references": [REFERENCE], "language": "en", **arguments})


SENTENCES = st.lists(st.lists(st.sampled_from("bcdfg"), min_size=1, max_size=9), max_size=4)
TIMELINES = st.dictionaries(st.dates(), st.lists(st.text("bcd 大.", max_size=9), max_size=2))


@given(SENTENCES, SENTENCES)
def test_counts_agree_with_rouge_score(predicted, reference):
    scorer = pytest.importorskip("rouge_score.rouge_scorer")
    names = {"rouge1": "rouge1", "rouge2": "rouge2", "rougeL": "rougeLsum"}
    texts = ("\n".join(map(" ".join, side)) for side in (reference, predicted))
    expected = scorer.RougeScorer(list(names.values())).score(*texts)
    for measure, name in names.items():
        ours = rouge(measure, Passage(predicted), [Passage(reference)])
        assert tuple(ours.values()) == pytest.approx(tuple(expected[name]))


@pytest.mark.filterwarnings("error")
@given(TIMELINES, TIMELINES.filter(bool), st.sampled_from(["unicode", "classic"]))
def test_scores_lie_between_0_and_1_for_any_order_of_days(predicted, reference, mode):
    scores = score_timeline(predicted, [reference], "en", mode)
    assert all(0 <= x <= 1 for v in VARIANTS for m in MEASURES for x in scores[v][m].values())
    assert scores == score_timeline(dict(reversed(predicted.items())), [reference], "en", mode)


def test_classic_agrees_with_the_perl_scorer_of_tilse():
    evaluation = pytest.importorskip("tilse.evaluation.rouge")
    from tilse.data.timelines import GroundTruth, Timeline

    predicted = {
        may(1): ["Heavy rains flooded Valdora 's low-lying farms .", "Children were evacuated ."],
        may(3): ["Professional divers found 1,200 cracks , better than the engineers feared ."],
        may(4): ["La presa cedió : el alcalde pidió ayuda a la región ."],
        may(9): ["The mayor , an environmentalist , resigned after the governmental agreement ."],
        may(20): [],
    }
    first = {
        may(1): ["Farms flood in Valdora ; a child is evacuated .", "The rain is heavy ."],
        may(5): ["Divers , who profess a fear of cracking , find 200 good engines ."],
        may(8): ["Government and mayor agree on the environment .", "The mayor resigns ."],
    }
    second = {
        may(2): ["El alcalde pide ayuda a la región , y la presa cede ."],
        may(9): ["Mayor resigns ( finally ) over the low-lying farms , farms , farms ."],
    }
    oracle = evaluation.TimelineRougeEvaluator({"rouge_1", "rouge_2"}, "original")
    for references in ([first], [first, second]):
        truth = GroundTruth([Timeline(reference) for reference in references])
        expected = oracle.evaluate_all(Timeline(predicted), truth).values()
        scores = score_timeline(predicted, references, "en", "classic")
        for (variant, theirs), n in itertools.product(zip(VARIANTS, expected, strict=True), "12"):
            ours = tuple(scores[variant][f"rouge{n}"].values())
            assert ours == pytest.approx(tuple(theirs[f"rouge_{n}"].values()), abs=1e-9)
            assert min(ours) > 0


def test_dates_in_brackets_are_not_scored():
    reference = {may(1): ["the dam broke yesterday"]}

    def precision(line):
        return score_timeline({may(1): [line]}, [reference], "en")["concat"][MEASURES[0]][
            "precision"
        ]

    assert precision("the dam broke yesterday [1 May]") == 1
    assert precision("the dam broke [1 May]") == pytest.approx(3 / 5)
