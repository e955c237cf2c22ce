import argparse
import datetime as dt
import json
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from chronoglot.model.metrics.tokenizers import unicode_tokens
from chronoglot.pipelines.cli import score
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.timelines import Coverage, Entry, Timeline, TimelineSentence
from chronoglot.transforms.timeline.scoring import ScoreTimelines, score_against


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours.txt").write_text("2030-05-01\nCede la presa.\n----\n2030-05-02\nLlueve.\n")
    (tmp_path / "ref.txt").write_text("2030-05-01\nCede la vieja presa.\n----\n2030-05-02\nSol.\n")
    (tmp_path / "two.jsonl").write_text('[["2030-05-01", ["Cede."]]]\n' * 2)
    articles = [
        {
            "date": "2030-05-01",
            "topic": "dam",
            "text": "La presa cedió durante la noche del lunes.",
        },
        {"date": "2030-05-02", "topic": "dam", "text": "Le barrage a cédé pendant la nuit."},
        {"date": "2030-05-02", "topic": "vote", "text": "Votan.", "language": "es"},
        {"date": "never", "topic": "dam", "text": "Sin fecha."},
    ]
    (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, articles)))

    def run(line):
        parser = argparse.ArgumentParser()
        score.add_arguments(parser)
        score.run(parser.parse_args(line.split()))
        return capsys.readouterr().out

    return run


def test_prints_a_table(run):
    lines = run("ours.txt ref.txt --language Spanish").splitlines()
    assert lines[1] == "  Date F1 1.0000 (precision 1.0000, recall 1.0000)"
    assert lines[4].split() == ["agreement", "0.6667", "0.4000", "0.6667"]
    assert lines[-1].startswith("rouge:unicode|lang:es|refs:1|")


def test_json_with_several_references(run):
    scores = json.loads(run("ours.txt ref.txt two.jsonl --language es --rouge classic --json"))
    assert scores["signature"].startswith("rouge:classic|lang:es|refs:3|")
    assert scores["ecl"] is scores["fcl"] is None


def test_articles_add_ecl_and_fcl(run, caplog):
    scores = json.loads(
        run("ours.txt ref.txt --language es --articles news.jsonl --topic dam --json")
    )
    assert scores["fcl"]["concat"]["rouge1"]["recall"] == 0.75
    assert (scores["ecl"]["date"]["f1"], scores["ecl"]["concat"]["rouge1"]["f1"]) == (1, 0)
    assert "Left out 1 of the records in --articles" in caplog.text

    assert "No reference day is among" in run(
        "ours.txt ref.txt --language es --articles news.jsonl"
    )
    assert "all of 'dam', 'vote'; choose one with --topic" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ours.txt ref.txt --language elvish", "--language elvish: unknown"),
        ("two.jsonl ref.txt --language es", "two.jsonl: holds 2 timelines"),
        ("ours.txt absent.txt --language es", "absent.txt: cannot be read"),
        ("ours.txt ref.txt --language es --articles news.jsonl --topic x", "have 'dam', 'vote'"),
    ],
)
def test_wrong_calls(run, line, message):
    with pytest.raises(InputError, match=message):
        run(line)


def test_the_transform_scores_each_timeline_with_its_own_coverage():
    day = dt.date(2030, 5, 1)
    sentence = TimelineSentence(
        text="Dam broke.", original="Cedió.", language="es", article_id="a", published=day
    )
    timeline = Timeline(
        topic="dam",
        language="en",
        entries=(Entry(date=day, score=1, sentences=(sentence,)),),
        coverage=(Coverage(day, "es", 1),),
    )
    references = {("dam", "en"): [{day: ["The old dam broke."]}]}
    with beam.Pipeline("FnApiRunner") as pipeline:
        scored = pipeline | beam.Create([timeline]) | ScoreTimelines(references)
        seen = scored | beam.MapTuple(
            lambda key, scores: (key, scores["ecl"]["concat"]["rouge1"]["recall"], scores["fcl"])
        )
        assert_that(seen, equal_to([(("dam", "en"), 0.5, None)]))

    with pytest.raises(InputError, match=r"No reference for .* \('dam', 'en'\)"):
        score_against(timeline, {})
    with pytest.raises(InputError, match="Unknown ROUGE mode 'perl'"):
        ScoreTimelines(references, rouge="perl")


@pytest.mark.parametrize(
    ("name", "language", "three"), [("thai", "th", "สาม"), ("lao", "lo", "ສາມ")]
)
def test_scripts_with_no_spaces_are_scored_by_their_words(name, language, three):
    folder = Path(__file__).parents[2] / "faults/scoring"
    predicted, reference = (
        unicode_tokens((folder / f"{name}-a-{kind}.txt").read_text("utf-8"), language)
        for kind in ("timeline", "reference")
    )
    assert three in reference
    assert len(set(predicted) & set(reference)) > len(set(reference)) / 2 > 5
