"""A real workbench on loopback, over a site that a desk has built."""

import contextlib
import datetime as dt
import shutil
import threading

import pytest
from support.nights import NEWS, Desk, article, line
from support.orlu_story import RETOLD

from chronoglot.pipelines.workbench.actions import Action
from chronoglot.pipelines.workbench.evidence import Evidence
from chronoglot.pipelines.workbench.server import Server
from chronoglot.pipelines.workbench.workbench import opened

BOATS = "Soldiers took the patients of the Orlu clinic to the hills by helicopter on Monday."
SIRENS = "Sirens woke the people of Orlu at three on Monday, minutes before the water came."


def retold(day):
    """Further reports of a day, each in its own words."""
    return [article("dam", day, f"retold-{n}", text=text) for n, text in enumerate(RETOLD[day])]


# The timeline has three days, and these have the most reports.
CHOSEN = (5, 12, 19)
ARTICLES = [
    *(article("dam", day) for day in NEWS["dam"]),
    *(each for day in CHOSEN for each in retold(day)),
    article("dam", 5, 2, text=f"{line('dam', 5)}\n{BOATS}\n{SIRENS}"),
    *(article("strike", day) for day in NEWS["strike"]),
]


@pytest.fixture(scope="session")
def built_desk(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("desk"), "--dates=3")
    desk.build(ARTICLES, "--today=2031-06-01")
    return desk


@pytest.fixture
def site(built_desk, tmp_path):
    shutil.copytree(built_desk.folder, tmp_path / "desk")
    return Desk(tmp_path / "desk", *built_desk.flags)


@pytest.fixture
def serve(monkeypatch):
    """Gives a context that ends once everything is published."""
    # Few tests need the models, and those load them when they first ask.
    monkeypatch.setattr(Evidence, "get_ready", lambda *_: None)

    @contextlib.contextmanager
    def serving(output, dossier=None):
        with opened(str(output), dossier) as workbench:
            server = Server(workbench)
            thread = threading.Thread(target=server.run)
            thread.start()
            try:
                yield Editor(workbench, server.address)
            finally:
                server.stop()
                thread.join()

    return serving


class Editor:
    def __init__(self, workbench, address):
        self.workbench, self.address, self.folder = workbench, address, "dam/en"

    @property
    def copy(self):
        return self.workbench.copy(self.folder)

    def lines(self):
        return {e.date.day: [s.text for s in e.sentences] for e in self.copy.timeline.entries}

    def do(self, name, on="", day=None, **fields):
        """`on` is a part of a line's text, and `day` one of May 2031."""
        if on:
            [fields["line"]] = [each.key for each in self.copy.lines if on in each.sentence.text]
        if name in ("undo", "redo"):
            fields["step"] = getattr(self.copy.trail, "done" if name == "undo" else "undone")[
                -1
            ].name
        action = Action(name=name, day=day and dt.date(2031, 5, day), **fields)
        return self.workbench.act(self.folder, action)
