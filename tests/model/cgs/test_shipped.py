"""The layers that come with the package, on their real backbone."""

import json
import shutil

import pyarrow.parquet as pq
import pytest
import torch

from chronoglot.model.cgs.checkpoint_files import WEIGHTS, read_file, shipped_checkpoint
from chronoglot.model.cgs.generation import load_generator
from chronoglot.model.summarizers.abstractive import written_lines
from chronoglot.pipelines.cli import main
from chronoglot.schemas.summaries import Brief, Passage

DAM = (
    "The Orlu dam burst on Monday after a week of heavy rain, flooding three villages below it.",
    "At least 12 people died and 400 were evacuated by helicopter, the regional governor said.",
    "Engineers had found a crack in the dam in January, but the repairs were put off twice.",
    "The mayor of Orlu, Ines Corral, resigned on Tuesday over the delay.",
    "Prosecutors have opened an inquiry into the company that runs the dam.",
)
STRIKE = (
    "Dock workers in Brennhavn began a strike on Friday over night pay.",
    "Forty ships were waiting outside the harbour by the evening, the port authority said.",
)
SPANISH = (
    "La presa de Orlu se rompió el lunes tras una semana de lluvias e inundó tres pueblos. "
    "Al menos 12 personas murieron y 400 fueron evacuadas en helicóptero, dijo el gobernador. "
    "Los ingenieros habían encontrado una grieta en enero, pero la reparación se aplazó dos veces. "
    "Los fiscales han abierto una investigación sobre la empresa que gestiona la presa."
)


def brief(sentences, most):
    return Brief(tuple(Passage(each, "en") for each in sentences), "en", most)


def test_it_is_the_whole_model_trained_and_small():
    checkpoint = shipped_checkpoint()
    assert checkpoint.manifest.architecture.variant == "cgs"
    assert len(read_file(checkpoint.location, WEIGHTS)) < 30_000_000


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda",
            marks=[
                pytest.mark.cuda,
                pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU"),
            ],
        ),
    ],
)
def test_each_article_of_a_batch_gets_its_own_summary_at_its_own_length(device):
    generator = load_generator(shipped_checkpoint(), device)
    assert generator.model.layers.gate.any()
    asked = [brief(DAM, 1), brief(STRIKE, 3), brief(DAM, 3), brief(STRIKE, 1), brief(DAM, 4)]
    written = generator.write(asked)
    assert [len(written_lines(each, "en")) for each in written] == [1, 2, 3, 1, 4]
    assert ["Brennhavn" in each for each in written] == [False, True, False, True, False]
    assert "12" in written[2]


@pytest.mark.skipif(not shutil.which("apertium"), reason="needs Apertium")
def test_the_command_runs_it_with_no_checkpoint(tmp_path, capsys):
    (file := tmp_path / "a.jsonl").write_text(json.dumps({"text": SPANISH, "language": "es"}))
    flags = ["--target=en", "--summarizer=cgs", "--translator=apertium"]
    assert main(["summarize", str(file), *flags, f"--output={tmp_path}/out"]) == 0
    [row] = pq.read_table(tmp_path / "out/summaries").to_pylist()
    assert (row["generated"], row["language"], row["warning"]) == (True, "en", "")
    assert "12" in row["summary"]
    assert len(row["as_read"]) == len(row["original"]) == 4
    assert "Warning" not in capsys.readouterr().err
    assert shipped_checkpoint().manifest.fingerprint in (tmp_path / "out/run.json").read_text()
