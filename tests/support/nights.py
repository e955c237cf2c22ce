"""A desk that follows invented stories night by night, in May 2031."""

import html
import io
import json
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
from support.dam_story import chronoglot
from support.faults import write_articles

NEWS = {
    "dam": {
        2: "Heavy rain filled the Orlu reservoir to its brim {} and closed the valley road.",
        5: "The dam above the town of Orlu broke {} and flooded the whole valley.",
        8: "Soldiers took two hundred residents of Orlu to a school by boat {}.",
        12: "The mayor of Orlu resigned {} over the flooding of the valley.",
        19: "A judge opened an inquiry into the Orlu dam and its builder {}.",
        26: "Engineers began to rebuild the Orlu dam with a loan from the state {}.",
    },
    "strike": {
        5: "Dockers in Brenn went on strike {} against the new cranes.",
        8: "Police cleared the gates of the port of Brenn {} and arrested nine dockers.",
        19: "The union of Brenn accepted a pay rise of four percent {}.",
    },
}
_WEEKDAYS = ["Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday"]


def line(topic, day):
    return NEWS[topic][day].format(f"on {_WEEKDAYS[day % 7]}")


def article(topic, day, number=0, **fields):
    return {
        "id": f"{topic}-{day}-{number}",
        "topic": topic,
        "language": "en",
        "date": f"2031-05-{day:02}",
        "text": f"{line(topic, day)}\n({number})",
        **fields,
    }


def edit(kind, **fields):
    values = "".join(f"{name} = {json.dumps(value)}\n" for name, value in fields.items())
    return f"[[{kind}]]\n{values}\n"


class Desk:
    def __init__(self, folder, *flags):
        self.folder, self.flags = Path(folder), flags
        self.output, self.dossier = self.folder / "site", self.folder / "site.dossier"

    def file(self, day, name="wire"):
        return self.folder / f"in/2031-05-{day:02}/{name}.jsonl"

    def deliver(self, day, *articles, name="wire"):
        return write_articles(self.file(day, name), articles)

    def words(self, day, *flags, days=1, edits=None):
        inputs = [self.folder / "in/{date}/*.jsonl", f"--days={days}", f"--today=2031-05-{day:02}"]
        return ["timeline", *inputs, *self._common(edits), *flags]

    def night(self, day, *flags, status=0, **others):
        assert chronoglot(*self.words(day, *flags, **others)) == status

    def build(self, articles, *flags, edits=None, status=0):
        """From plain input."""
        path = write_articles(self.folder / "articles.jsonl", articles)
        assert chronoglot("timeline", path, *self._common(edits), *flags) == status

    def change(self, *flags, edits=None):
        """With no input."""
        assert chronoglot("timeline", *self._common(edits), *flags) == 0

    def _common(self, edits):
        words = ["--target=en", "--output", self.output, *self.flags]
        if edits is not None:
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / "edits.toml").write_text(edits)
            words += ["--edits", self.folder / "edits.toml"]
        return words

    def read(self, name):
        return json.loads((self.output / name).read_bytes())

    def lines(self, topic="dam"):
        """By the day of the month."""
        entries = self.read(f"{topic}/en/timeline.json")["entries"]
        return {int(e["date"][-2:]): [each["text"] for each in e["sentences"]] for e in entries}

    @property
    def topics(self):
        return sorted(each.parent.parent.name for each in self.output.glob("*/en/timeline.json"))

    @property
    def status(self):
        return json.loads((self.dossier / "status.json").read_bytes())

    @property
    def codes(self):
        return [each["code"] for each in self.status["warnings"]]

    @property
    def states(self):
        return {name: each["status"] for name, each in self.status["topics"].items()}


def files_that_hold(folder, *secrets):
    """Hidden ones too, and whatever Word, Parquet and HTML have packed or escaped."""
    found = []
    for path in sorted(each for each in Path(folder).rglob("*") if each.is_file()):
        content = path.read_bytes()
        if path.suffix == ".docx":
            with zipfile.ZipFile(io.BytesIO(content)) as word:
                content = b"".join(map(word.read, word.namelist()))
        elif path.suffix == ".parquet":
            table = pq.read_table(path)
            content = repr((table.to_pylist(), table.schema.metadata)).encode()
        text = html.unescape(content.decode(errors="replace")) + str(path.relative_to(folder))
        found += [str(path.relative_to(folder))] * any(each in text for each in secrets)
    return found
