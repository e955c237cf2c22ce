import dataclasses
import gzip
import json
import shutil
import subprocess
import sys

import apache_beam as beam
import filelock
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to
from support.cgs import TINY, toy_pairs, write_days

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.generation import load_generator
from chronoglot.model.clues.extractors import resolve_extractor
from chronoglot.pipelines.cli import main
from chronoglot.schemas.arrow import from_table
from chronoglot.schemas.summaries import ArticleGraph, ArticleText
from chronoglot.transforms.readers.training_pairs import read_pairs
from chronoglot.transforms.summaries.articles import SummarizeArticles
from chronoglot.transforms.summaries.clues import BuildArticleGraphs, ExtractClues

needs_apertium = pytest.mark.skipif(not shutil.which("apertium"), reason="needs Apertium")

SPANISH = [
    "Los ingenieros encontraron una grieta en la presa del río.",
    "El tiempo fue muy suave durante toda la semana.",
    "La grieta de la presa preocupa a los ingenieros y a los vecinos.",
]
ARTICLES = [
    {"id": "es", "language": "es", "text": "Inicio | Deportes\n" + " ".join(SPANISH)},
    {
        "id": "en",
        "language": "en",
        "text": "The dam is safe for now. The town sleeps well tonight.",
    },
    {"id": "sw", "language": "sw", "text": "Wahandisi walipata ufa katika bwawa la mto."},
]
APERTIUM = ["--target", "en", "--translator", "apertium"]
SMALL = [
    *(f"--set={name}={value}" for name, value in dataclasses.asdict(TINY).items()),
    *("--set=batch_tokens=400", "--set=validate_every=10", "--set=warmup=10"),
    *("--embeddings=none", "--device=cpu"),
]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("articles.jsonl", ARTICLES)
    write("pairs.jsonl", map(dataclasses.asdict, toy_pairs()))

    def call(*arguments, status=0):
        found = main(list(map(str, arguments)))
        said = capsys.readouterr()
        assert found == status, said.err
        return said

    return call


def write(path, rows):
    with open(path, "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def summaries(folder="out"):
    return {row["article_id"]: row for row in pq.read_table(f"{folder}/summaries").to_pylist()}


@needs_apertium
@pytest.mark.parametrize(("order", "clue"), [("after", "grieta"), ("before", "crack")])
def test_summarize_in_both_orders(run, tmp_path, order, clue):
    flags = ["--summarizer=agc", "--sentences=1", "--clues=plain", "--graphs", "--translate", order]
    said = run("summarize", "articles.jsonl", *APERTIUM, "--output=out", *flags)
    rows = summaries()
    assert rows.keys() == {"es", "en", "sw"}
    assert (rows["sw"]["summary"], rows["sw"]["language"]) == (ARTICLES[2]["text"], "sw")
    assert rows["sw"]["warning"] in said.out
    assert rows["sw"]["warning"].startswith("Not translated")
    assert (rows["es"]["language"], rows["es"]["source_language"]) == ("en", "es")
    assert rows["es"]["original"][0] in (SPANISH[0], SPANISH[2])
    assert "engineers" in rows["es"]["summary"]
    assert clue in rows["es"]["clues"]
    assert rows["en"]["summary"] in ARTICLES[1]["text"]
    assert "Clues in en: TextRank on plain tokens" in said.err
    assert "engineers" in said.out

    report = json.loads((tmp_path / "out/run.json").read_text())
    assert [report["counts"][name] for name in ("read", "used", "rejected")] == [3, 3, 0]
    assert report["warned"] == sum(bool(row["warning"]) for row in rows.values())
    assert report["models"]["clues"]["en"] == "plain"
    assert "No translator from Swahili to English" in said.err
    shard = next((tmp_path / "out/graphs").iterdir())
    graphs = {g.article_id: g for g in from_table(pq.read_table(shard), ArticleGraph, "graphs")}
    assert [clue in each for each in graphs["es"].sentences] == [True, False, True]
    assert (0, 2) in zip(graphs["es"].edge_starts, graphs["es"].edge_ends, strict=True)


def test_the_default_run_says_how_it_found_clues(run, tmp_path):
    write("two.jsonl", ARTICLES[1:2])
    said = run("summarize", "two.jsonl", "--target=English", "--output=out")
    assert summaries()["en"]["summary"] == ARTICLES[1]["text"]
    extractor = resolve_extractor("auto", "en")
    assert extractor in said.err
    assert json.loads((tmp_path / "out/run.json").read_text())["models"]["clues"] == {
        "en": extractor
    }


def test_summarize_with_a_checkpoint_and_assess_the_result(run, checkpoint, tmp_path):
    pairs = toy_pairs()[::9]
    write("few.jsonl", ({"id": p.article_id, "text": p.text, "summary": p.summary} for p in pairs))
    flags = ["--language=es", "--target=en", "--summarizer=cgs", "--checkpoint", checkpoint]
    run("summarize", "few.jsonl", "--output=out", "--translator=apertium", *flags)
    written = {name: row["summary"] for name, row in summaries().items() if row["generated"]}
    assert written == {each.article_id: each.summary for each in pairs}
    assert (
        resolve_checkpoint(checkpoint).manifest.fingerprint
        in (tmp_path / "out/run.json").read_text()
    )

    said = run("assess", "out", "pairs.jsonl", "--language=en", "--json")
    report = json.loads(said.out)
    assert report["scores"].keys() == {"rouge1", "rouge2", "rougeL", "meteor"}
    assert all(0.10 <= score <= 0.12 for score in report["scores"].values())
    assert report["by_length"][0]["articles"] == 100
    assert "88 of the references have no summary" in said.err


@needs_apertium
def test_a_checkpoint_of_other_languages_is_bridged_by_translation(run, checkpoint):
    write("one.jsonl", [{"id": "a", "language": "en", "text": "The soldiers closed the bridge."}])
    flags = ["--target=es", "--translator=apertium", "--checkpoint", checkpoint]
    run("summarize", "one.jsonl", "--output=out", *flags)
    row = summaries()["a"]
    assert (row["summary"], row["language"]) == ("Los soldados cerraron el puente.", "es")
    assert row["original"] == ["The soldiers closed the bridge."]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--summarizer=llm:m"], "with --llm-url URL"),
        (["--summarizer=lead", "--checkpoint=."], "goes with --summarizer cgs, not lead"),
        (["--checkpoint=."], "is not a checkpoint"),
        (["--summarizer=best"], "Choose from: agc-lead, agc, "),
    ],
)
def test_summarize_refuses_what_cannot_work(run, flags, message):
    assert (
        message
        in run("summarize", "articles.jsonl", "--target=en", "--output=o", *flags, status=2).err
    )


def test_the_transforms_compose_in_a_users_pipeline(checkpoint):
    text = ArticleText(article_id="a", language="es", sentences=("Los vecinos pintaron el faro.",))
    with beam.Pipeline("FnApiRunner") as pipeline:
        written = (
            pipeline
            | beam.Create([text])
            | ExtractClues(checkpoint=checkpoint)
            | BuildArticleGraphs()
            | SummarizeArticles("cgs", checkpoint=checkpoint)
            | beam.Map(
                lambda each: (each.summary, each.generated, each.language, each.source_language)
            )
        )
        assert_that(
            written, equal_to([("The neighbours painted the lighthouse.", True, "en", "es")])
        )


def test_the_checkpoints_transform_refuses_another_language(checkpoint):
    text = ArticleText(article_id="a", language="fr", sentences=("Le phare est repeint.",))
    pipeline = beam.Pipeline("FnApiRunner")
    graphs = pipeline | beam.Create([text]) | ExtractClues({}) | BuildArticleGraphs()
    _ = graphs | SummarizeArticles("cgs", checkpoint=checkpoint)
    with pytest.raises(Exception, match="a is in 'fr', but the checkpoint reads 'es'"):
        pipeline.run().wait_until_finish()


@needs_apertium
def test_silver_pairs_feed_training(run):
    other = {"id": "b", "language": "es", "text": " ".join(SPANISH[::-1])}
    write("more.jsonl", [other])
    assert (
        "5 pairs" in run("pairs", "articles.jsonl", "more.jsonl", *APERTIUM, "--output=silver").out
    )
    pairs = [pair for pair in read_pairs(["silver"]) if pair.language == "es"]
    assert len(pairs) == 4
    assert all(pair.extract in pair.text and "engineers" in pair.summary for pair in pairs)
    said = run("train", "silver", "--output=model", "--steps=2", *SMALL)
    assert "Training cgs from es to en" in said.err
    assert "1 pairs that are not from es to en are left out" in said.err


def test_training_resumes_exactly_after_a_kill(run, tmp_path):
    flags = ["train", "pairs.jsonl", "--steps=100", *SMALL]
    with subprocess.Popen(
        [sys.executable, "-m", "chronoglot.pipelines", *flags, "--output=killed"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stderr if " Step 20:" in line)
        process.kill()
    with filelock.FileLock("killed/training/lock"):
        assert "Another run is training" in run(*flags, "--output=killed", status=2).err
    assert "Resuming at step" in run(*flags, "--output=killed").err
    run(*flags, "--output=whole")
    assert resolve_checkpoint("killed").manifest == resolve_checkpoint("whole").manifest


def test_fine_tuning_starts_from_the_checkpoint(run, checkpoint):
    changed = [dataclasses.replace(p, summary=p.summary[4:]) for p in toy_pairs()]
    write("new.jsonl", map(dataclasses.asdict, changed))
    flags = ["train", "new.jsonl", "--from", checkpoint, "--output=tuned"]
    assert "cannot change width, which is 32" in run(*flags, "--set=width=64", status=2).err
    assert "is for es to en, not es to fr" in run(*flags, "--target=fr", status=2).err
    run(*flags, "--steps=30", "--set=warmup=1", "--set=learning_rate=0.003")
    assert (
        resolve_checkpoint("tuned").manifest.steps
        == resolve_checkpoint(checkpoint).manifest.steps + 30
    )
    tuned = load_generator(resolve_checkpoint("tuned"), "cpu")
    written = write_days(tuned, [["Los vecinos pintaron el faro."]])
    assert written == ["neighbours painted the lighthouse."]


def test_line_aligned_files_with_and_without_parallel_text(run, tmp_path):
    for name in ("text", "summary", "extract"):
        lines = "".join(getattr(pair, name).replace("\n", "\u2028") + "\n" for pair in toy_pairs())
        (tmp_path / f"train.{name}.gz").write_bytes(gzip.compress(lines.encode()))
    files = ["train.text.gz", "train.summary.gz"]
    assert next(read_pairs(files)).summary == toy_pairs()[0].summary
    flags = ["train", *files, "--steps=0", *SMALL]
    assert "There is no parallel text" in run(*flags, "--output=a").err
    assert (
        "parallel" not in run(*flags, "--output=b", "--parallel", "train.extract.gz", files[1]).err
    )
    (tmp_path / "short.txt").write_text("One line\n")
    said = run("train", files[0], "short.txt", "--output=c", status=2)
    assert "train.text.gz has 100 lines and short.txt has 1" in said.err


def test_bad_pairs_are_listed_and_the_run_goes_on(run, tmp_path):
    (tmp_path / "bad.jsonl").write_text(
        '{"text": "a", "highlights": "b"}\n{"text": 3, "summary": "b"}\n{"te\n'
    )
    said = run("train", "bad.jsonl", "--output=model", status=2)
    assert "line 1: it has no 'summary'; its fields are: text, highlights" in said.err
    assert (
        "3 records were rejected"
        in run("train", "bad.jsonl", "pairs.jsonl", "--output=model", "--steps=0", *SMALL).err
    )
    listed = (tmp_path / "model/training/rejected.jsonl").read_text().splitlines()
    assert [json.loads(line)["position"] for line in listed] == ["line 1", "line 2", "line 3"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("depth=3", "--set depth: unknown. Use one of variant, "),
        ("width=wide", "it must be a whole number"),
        ("heads=5", "width 128 must be even and a multiple of heads"),
        ("learning_rate=nan", "learning_rate must be above 0"),
    ],
)
def test_bad_settings(run, setting, message):
    assert message in run("train", "pairs.jsonl", "--output=m", "--set", setting, status=2).err


def test_assess_takes_one_summary_to_a_line(run, tmp_path):
    (tmp_path / "ours.txt").write_text("The fishermen\n" * 100)
    table = run("assess", "ours.txt", "pairs.jsonl", "--language=en").out.splitlines()
    # A fifth of the references share both words, and the others one: F1 is 4/7 or 2/7.
    assert table[1].split()[:3] == ["all", "100", "34.29"]
    assert "rouge:unicode" in table[-1]
    (tmp_path / "ours.txt").write_text("One\n")
    assert (
        "1 lines for 100" in run("assess", "ours.txt", "pairs.jsonl", "--language=en", status=2).err
    )
