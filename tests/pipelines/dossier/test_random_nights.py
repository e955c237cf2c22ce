"""Whatever has happened to a dossier, its site is what one build of its work gives."""

import random
import shutil

import pytest
from support.faults import CHANGES_TO_FILES, Trap, shown, start
from support.nights import NEWS, Desk, article, edit, line

DAYS = sorted(NEWS["dam"])
EDITS = [
    edit("drop", topic="dam", date="2031-05-05"),
    edit("drop", original=line("strike", 5)),
    edit("pin", topic="dam", date="2031-05-03", text="The desk hears of the rain."),
    edit("correct", original=line("dam", 8), text="Soldiers clear Orlu."),
]
STEPS = ["night", "night", "night", "backfill", "edit", "retire", "kill"]


class Project:
    """A desk, and what it ought to hold."""

    def __init__(self, folder, seed):
        self.desk = Desk(folder / "desk", "--dates=3", "--store", folder / "store")
        self.random, self.folder = random.Random(seed), folder
        self.articles, self.edits, self.retired, self.today = [], "", set(), 0

    def deliver(self, day):
        number, topics = len(self.articles), [each for each in NEWS if day in NEWS[each]]
        new = [article(topic, day, number + n) for topic in topics for n in range(2)]
        new = self.random.sample(new, self.random.randint(1, len(new))) if number else new
        self.articles += new
        self.desk.deliver(day, *new, name=f"wire-{number}")

    def night(self, is_killed=False):
        self.today = next((day for day in DAYS[1:] if day > self.today), self.today)
        self.deliver(self.today)
        if is_killed:
            place = self.random.choice(["dossier/(?!work)", r"site/"])
            trap = Trap(f"(?=.*{place})({CHANGES_TO_FILES})", nth=self.random.randint(1, 12))
            assert start(*self.desk.words(self.today), trap=trap).wait().status == -9
        self.desk.night(self.today, days=self.random.choice([1, 7]))

    def kill(self):
        self.night(is_killed=True)

    def backfill(self):
        self.deliver(day := self.random.choice([each for each in DAYS if each < self.today]))
        self.desk.night(day)

    def edit(self):
        self.edits = "".join(self.random.sample(EDITS, self.random.randint(0, 3)))
        self.desk.change(edits=self.edits)

    def retire(self):
        self.desk.change("--restore=strike" if self.retired else "--retire=strike")
        self.retired ^= {"strike"}

    def check(self, step):
        once = Desk(self.folder / f"once-{step}", "--dates=3")
        once.build(self.articles, edits=self.edits)
        topics = sorted(set(once.topics) - self.retired)
        assert self.desk.topics == topics
        assert list(map(self.desk.lines, topics)) == list(map(once.lines, topics))

        cold = Desk(self.folder / f"cold-{step}")
        shutil.copytree(self.desk.dossier, cold.dossier)
        cold.change()
        assert _lasting(cold.output) == _lasting(self.desk.output)


def _lasting(output):
    """All but the run's own report, and the files that hold the time of their writing."""
    varying = ("run.json", "rejected.jsonl", "skipped.jsonl", ".docx")
    return {name: each for name, each in shown(output).items() if not name.endswith(varying)}


@pytest.mark.parametrize("seed", range(3))
def test_after_each_step_the_site_is_that_of_one_build(tmp_path, seed):
    project = Project(tmp_path, seed)
    project.night()
    for number, step in enumerate(project.random.sample(STEPS, len(STEPS))):
        getattr(project, step)()
        project.check(number)
