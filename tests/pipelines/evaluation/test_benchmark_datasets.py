import datetime as dt
import json

import pytest

from chronoglot.pipelines.evaluation.datasets import load_dataset
from chronoglot.schemas.errors import InputError

REFERENCE = "2030-05-09\nA.\nB.\n-----\n2030-05-01\nC.\n-----\n2030-05-20\nD.\nE.\n-----\n"
ARTICLES = "\n".join(json.dumps({"time": f"2030-05-{day}", "text": "A."}) for day in ("05", "20"))


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def test_ml_crisis_has_a_task_for_each_language_with_a_reference(tmp_path):
    files = ["es/flood/2030-05-01/a.txt", "fr/flood/2030-05-01/a.tokenized", "en/.DS_Store"]
    files += ["README.md", ".git/flood/x", "en/reference/flood.txt", "es/reference/flood.txt"]
    english, spanish = load_dataset(lay_out(tmp_path, dict.fromkeys(files, REFERENCE)))
    assert (english.topic, english.target, spanish.target) == ("flood", "en", "es")
    assert english.inputs == (str(tmp_path / "es/flood"), str(tmp_path / "fr/flood"))
    assert (spanish.request.dates, spanish.request.sentences, spanish.request.query) == (3, 2, "")
    assert (spanish.request.start, spanish.request.end) == (
        dt.date(2030, 5, 1),
        dt.date(2030, 5, 20),
    )


def test_news_tls_and_timeline17_have_a_task_for_each_reference(tmp_path):
    files = {
        "dam/articles.jsonl.gz": "",
        "dam/keywords.json": '["dam", "dam burst"]',
        "dam/timelines.jsonl": '[["2030-05-01T00:00:00", ["A."]]]\n' * 2,
        "flood/articles.jsonl": "",
        "flood/reference/daily.co.uk.txt": REFERENCE,
    }
    tasks = load_dataset(lay_out(tmp_path, files))
    assert [(task.topic, task.name, task.target, task.request.query) for task in tasks] == [
        ("dam", "timelines-1", "en", "dam burst"),
        ("dam", "timelines-2", "en", "dam burst"),
        ("flood", "daily.co.uk", "en", ""),
    ]
    [alone] = load_dataset(tmp_path / "flood", language="de")
    assert (alone.target, alone.inputs) == ("de", (str(tmp_path / "flood/articles.jsonl"),))


def test_the_entities_protocol_cuts_the_reference_and_widens_the_window(tmp_path):
    files = {"Ada_Voss/articles.jsonl": ARTICLES, "Ada_Voss/reference/0.txt": REFERENCE}
    [task] = load_dataset(lay_out(tmp_path, files), entities=True)
    assert (task.request.query, task.request.dates, task.request.sentences) == ("Ada Voss", 2, 2)
    assert list(task.reference) == [dt.date(2030, 5, 9), dt.date(2030, 5, 20)]
    assert (task.request.start, task.request.end) == (dt.date(2030, 5, 2), dt.date(2030, 5, 27))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no such folder"),
        ({"notes.txt": ""}, "not a data set. Expected <lang>"),
        ({"es/reference/flood.txt": REFERENCE}, "flood.txt: no articles for it"),
        ({"dam/articles.jsonl": ""}, "dam: has articles, but no timelines.jsonl"),
        ({"articles.jsonl": "", "reference/0.txt": "", "keywords.json": "{}"}, "list of keywords"),
        ({"articles.jsonl": "", "reference/0.txt": "", "keywords.json": "["}, "read as JSON"),
    ],
)
def test_unusable_folders(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_dataset(lay_out(tmp_path / "data", files))
