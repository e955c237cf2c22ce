"""What an article's later version, or its address, leaves in the output."""

from support.dam_story import chronoglot
from support.faults import write_articles
from support.nights import Desk, article, files_that_hold

TOLL = "The dam above the town of Orlu broke on Monday and killed {} people in the valley."


def test_a_later_night_corrects_an_article_whatever_its_folder_is_called(tmp_path):
    desk = Desk(tmp_path)
    address = "https://ana:hunter2@post.example/dam?access_token=s3cr3t&page=2"
    # As text, "Saturday" comes after "Monday".
    for day, folder, dead in ((10, "Saturday", 400), (12, "Monday", 4)):
        version = article("dam", 5, text=TOLL.format(dead), url=address)
        write_articles(tmp_path / f"in/{folder}/wire.jsonl", [version])
        words = desk.words(day)
        words[1] = tmp_path / "in/{date:%A}/*.jsonl"
        assert chronoglot(*words) == 0
        assert desk.lines() == {5: [TOLL.format(dead)]}
    [sentence] = desk.read("dam/en/timeline.json")["entries"][0]["sentences"]
    assert sentence["url"] == "https://post.example/dam?page=2"
    assert sentence["event"]["articles"] == {"en": 1}
    for folder in (desk.output, desk.dossier):
        assert files_that_hold(folder, "hunter2", "s3cr3t") == []
