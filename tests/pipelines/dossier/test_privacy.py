"""The output can be served, synced or zipped whole."""

import shutil
import subprocess

from support.nights import NEWS, Desk, article, edit, files_that_hold, line

FALSE = (
    "Police in Orlu arrested the engineer Quillfeather on Monday, "
    "who was charged with the murder of forty people."
)


def test_no_file_of_the_output_holds_a_secret(tmp_path):
    desk = Desk(tmp_path / "informant-vesper", "--dates=6", "--store", tmp_path / "store-vesper")
    articles = [article(topic, day) for topic in NEWS for day in NEWS[topic]]
    articles += [
        article("dam", 5, 1, text=FALSE, title=FALSE),
        article("dam", 5, 2, text=FALSE.replace(", who", ",who")),
        article("dam", 5, 3, text=f"{FALSE}\n{line('dam', 5)}"),
        article("dam", 8, 0),
        {"text": "A record with no date."},
    ]
    desk.build(articles, "--today=2031-05-27", "--max-rejected=50%")
    assert "Quillfeather" in " ".join(desk.lines()[5])
    assert "dam/en/timeline.docx" in files_that_hold(desk.output, "Quillfeather")

    edits = edit("drop", original=FALSE, article_id="dam-5-1")
    edits += edit("pin", topic="strike", date="2031-05-06", text="Marigold chairs the talks.")
    edits += edit("pin", topic="embargoed-larkspur", date="2031-05-06", text="Larkspur is sold.")
    edits += edit("drop", original="Larkspur has no such line.")
    for _ in range(2):
        desk.build(articles, "--today=2031-05-28", "--max-rejected=50%", edits=edits)
        assert desk.lines()[5] == [line("dam", 5)]
        assert not files_that_hold(desk.output, "Quillfeather", "arkspur", "vesper", str(tmp_path))
        assert not files_that_hold(desk.output / "dam", "Marigold")
    assert desk.read("rejected.jsonl")["file"] == "articles.jsonl"

    desk.build(articles, "--max-rejected=0", status=1)
    assert not files_that_hold(desk.output, "Quillfeather", "arkspur", "vesper", str(tmp_path))


def test_a_local_model_is_named_without_its_folder(tmp_path, tiny):
    model, desk = shutil.copytree(tiny("marian"), tmp_path / "vesper/tiny-model"), Desk(tmp_path)
    spanish = article("dam", 5, language="es", text="Los vecinos visitaron el puente y el faro.")
    desk.build([spanish], "--translator", model)
    assert "run.json" in files_that_hold(desk.output, "tiny-model")
    assert not files_that_hold(desk.output, "vesper")


def test_git_leaves_the_dossier_out(tmp_path):
    Desk(tmp_path).build([article("dam", 5)])
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    said = subprocess.check_output(["git", "status", "--short"], cwd=tmp_path, text=True)
    assert said.split() == ["??", "articles.jsonl", "??", "site/"]


def test_nothing_crosses_between_projects_that_share_a_store(tmp_path):
    ours, theirs = (Desk(tmp_path / name, "--store", tmp_path / "store") for name in "ab")
    theirs.build([article("strike", day) | {"topic": "news"} for day in NEWS["strike"]])
    ours.build([article("dam", day) | {"topic": "news"} for day in NEWS["dam"]])
    assert not files_that_hold(ours.output, "Brenn")
    assert ours.read("news/en/changes.json")["first_run"]
