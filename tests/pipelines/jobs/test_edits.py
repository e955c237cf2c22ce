"""What an editor's pins, drops and corrections do to a timeline."""

import datetime as dt
import itertools

import docx
import pytest
from support.article_files import json_lines, write
from support.dam_story import chronoglot, run_report
from support.orlu_story import BOATS, BROKE, DAM, INQUIRY, REPAIR, RESIGNED, STRIKE

from chronoglot.schemas import InputError, read_timeline
from chronoglot.transforms.readers.edits_file import read_edits

methods = pytest.mark.parametrize("method", ["--method=fusion", "--method=late-skip"])


@pytest.fixture
def build(tmp_path):
    """Each build has an output of its own, since a folder keeps its edits."""
    outputs = (tmp_path / f"out-{number}" for number in itertools.count())

    def run(rows, *flags, edits="", dates=2):
        output = next(outputs)
        words = ["timeline", write(tmp_path / "in.jsonl", json_lines(rows)), "--target=en"]
        words += ["--today=2031-09-01", "--output", output]
        words += [f"--dates={dates}"] if dates else []
        words += ["--edits", write(tmp_path / "edits.toml", edits)] if edits else []
        assert chronoglot(*words, *flags) == 0
        return output

    return run


def timeline(output):
    return read_timeline(output / "dam/en/timeline.json")


def told(output):
    entries = timeline(output).entries
    return {entry.date.day: [line.text for line in entry.sentences] for entry in entries}


def article(name, day, text, title=""):
    date = f"2031-05-{day:02}"
    return {
        "id": name,
        "topic": "dam",
        "language": "en",
        "date": date,
        "text": text,
        "title": title,
    }


def correction(original, text):
    return f'[[correct]]\noriginal = "{original}"\ntext = "{text}"\n'


@pytest.mark.parametrize("method", ["fusion", "late-skip"])
def test_pin_drop_and_correct(build, method):
    edits = f"""
        [[pin]]
        date = 2031-04-01
        text = "<b>Cracks</b> were found."
        url = "https://example.org/cracks"
        [[drop]]
        date = 2031-05-05
        [[drop]]
        original = "Nobody wrote this."
        [[correct]]
        original = "{RESIGNED}"
        text = "The mayor quit."
        [[pin]]
        date = 2031-05-26
        topic = "elsewhere"
    """
    output = build(DAM, f"--method={method}", "--sentences=1", edits=edits)
    own, next_best = read_timeline(output / "dam/en/timeline.json").entries
    assert told(output) == {1: ["<b>Cracks</b> were found."], 12: ["The mayor quit."]}
    assert (own.pinned, own.sentences[0].edited, next_best.pinned) == (True, "written", False)
    assert (next_best.sentences[0].edited, next_best.sentences[0].original) == (
        "corrected",
        RESIGNED,
    )
    unmatched = run_report(output)["edits"]["unmatched"]
    assert {(each["kind"], each["number"]) for each in unmatched} == {("drop", 2), ("pin", 2)}
    assert "&lt;b&gt;Cracks" in (output / "dam/en/timeline.html").read_text()
    report = [each.text for each in docx.Document(output / "dam/en/timeline.docx").paragraphs]
    assert report[report.index("Day by day") + 1 :][:3] == [
        *("April 1, 2031 · Pinned by an editor", "<b>Cracks</b> were found. [1]"),
        "Written by an editor",
    ]
    assert report[-2] == "[2]\texample.org · May 12, 2031 · https://example.org/12"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[pin]]\ntext = 'A.'", "pin 1: it needs date"),
        ("[pin]\ndate = 2031-05-05", r"write each edit as \[\[pin"),
        ("[[drop]]\nday = 2031-05-05", "drop 1: day is unknown"),
        ("[[drop]]\ndate = '5 May'", "drop 1: .*date"),
        ("[[drop]]\ntopic = 'a'", "it needs date, original or article_id"),
        ("[[pin]]\ndate = 2031-05-05\ntext = 'A.'\nurl = 'javascript:x'", "http or https"),
        ("[[pin]]\ndate = 2031-05-05\n[[drop]]\ndate = 2031-05-05", "pin 1 and drop 1 both"),
        ("[[pin]]\ndate = 2031-05-05\nfirst = true", "pin 1: first goes with exact = true"),
        ("[[key]]\ndate = 2031-05-05\nmajor = 'yes'", "key 1: .*major"),
        ("[[title]]\ntext = ' '", "title 1: it needs text"),
        ("[[pin]\n", "not valid TOML.*line 1"),
    ],
)
def test_a_bad_edit_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=f"edits.toml: .*{message}"):
        read_edits(write(tmp_path / "edits.toml", content))


@methods
def test_a_dropped_line_and_its_copies_are_nowhere(build, method):
    false = "Saboteurs blew up the Orlu dam with stolen explosives on Monday."
    rows = [
        article("a", 5, f"{false}\n{BROKE}"),
        article("b", 5, f"{false.replace('blew up', 'blewup')}\n{BOATS}"),
        article("c", 5, f"ORLU (Wire) - {false}\n{RESIGNED}"),
        article("d", 5, INQUIRY, title=false.rstrip(".")),
    ]
    assert "Saboteurs" in (build(rows, method) / "dam/en/timeline.json").read_text()
    edits = f"""
        [[drop]]
        original = "{false}"
        article_id = "a"
        [[pin]]
        topic = "strike"
        date = 2031-05-05
        text = "Saboteurs are among the dockers."
    """
    output = build(rows, method, "--sentences=4", edits=edits)
    assert (list(told(output)), timeline(output).edits) == ([5], ("drop 1",))
    for name in ("timeline.json", "timeline.html", "timeline.csv", "timeline.md"):
        assert "Saboteurs" not in (output / "dam/en" / name).read_text()


def test_a_page_holds_no_spare_day(build):
    output = build(DAM)
    assert INQUIRY in [entry.sentences[0].text for entry in timeline(output).spares]
    assert INQUIRY not in (output / "dam/en/timeline.html").read_text()


@methods
def test_corrected_and_pinned_days_outgrow_the_length(build, method):
    edits = correction(REPAIR, "Repairs began.") + "[[pin]]\ndate = 2031-05-19"
    output = build(DAM, method, "--sentences=1", edits=edits, dates=1)
    assert told(output) == {19: [INQUIRY], 26: ["Repairs began."]}
    assert [entry.pinned for entry in timeline(output).entries] == [True, False]
    assert timeline(output).edits == ("correct 1", "pin 1")


@pytest.mark.parametrize("method", ["--ranker=fusion", "--ranker=in-degree", "--method=late-skip"])
def test_a_corrected_line_keeps_its_place_or_is_given_one(build, method):
    plain = told(build(DAM, method))
    first, second = plain[5]
    edits = correction(second, "Mended.")
    assert told(build(DAM, method, edits=edits)) == plain | {5: [first, "Mended."]}
    assert told(build(DAM, method, "--sentences=1", "--more=0", edits=edits))[5] == ["Mended."]


@methods
def test_a_pin_with_nothing_to_show_is_not_applied(build, method):
    edits = f"""
        [[pin]]
        date = 2031-04-01
        [[pin]]
        date = 2031-05-12
        original = "Nobody wrote this."
        [[pin]]
        date = 2031-05-05
        original = "{BOATS}"
    """
    output = build(DAM, method, "--sentences=1", edits=edits, dates=3)
    assert [lines[0] for lines in told(output).values()][:2] == [BOATS, RESIGNED]
    assert (len(told(output)), timeline(output).edits) == (3, ("pin 3",))


@methods
def test_with_no_length_a_pin_adds_a_day(build, method):
    schools = "Teachers reopened the flooded schools of Orlu to all pupils on Monday."
    harvest = "Farmers near Orlu burned their rotten wheat harvest in protest on Monday."
    rows = [
        *DAM,
        article("schools", 1, schools) | {"date": "2031-06-02"},
        article("harvest", 1, harvest) | {"date": "2031-06-09"},
        article("strike", 1, STRIKE) | {"date": "2031-06-16"},
    ]
    plain = told(build(rows, method, dates=None))
    left_out = min({2, 9, 16} - plain.keys())
    edits = f"[[pin]]\ndate = 2031-05-05\n[[pin]]\ndate = {dt.date(2031, 6, left_out)}"
    added = {left_out: [{2: schools, 9: harvest, 16: STRIKE}[left_out]]}
    assert told(build(rows, method, edits=edits, dates=None)) == plain | added
