import json
import re
from pathlib import Path

from support.dam_story import chronoglot

PAGE = (Path(__file__).parents[3] / "docs/evaluation.md").read_text("utf-8")


def test_the_example_prints_the_score_of_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert chronoglot("sample", "sample") == 0
    no_models = ("--method", "single", "--summarizer", "elsa")
    assert chronoglot("timeline", "sample", "--target", "en", "--output", "out", *no_models) == 0
    capsys.readouterr()
    files = ("out/calvessa-fiction/en/timeline.json", "sample/reference.txt")
    assert chronoglot("score", *files, "--language", "en", "--json") == 0
    expected = json.loads(capsys.readouterr().out)["date"]["f1"]
    assert expected > 0

    [example] = re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    exec(example, {})
    assert f"('calvessa-fiction', 'en') {expected}\n" in capsys.readouterr().out
