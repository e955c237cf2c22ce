"""The files of a timeline, other than its page."""

import csv
import dataclasses
import datetime as dt
import io
import json
import string
import unicodedata

import docx
import lxml.html
import pyarrow.parquet as pq
import pytest
from hypothesis import given, strategies as st
from markdown_it import MarkdownIt
from rich.console import Console
from support.languages import languages_with
from support.rendered_timelines import flood, hostile, may, render_timeline, sentence

from chronoglot.model.languages import language_data
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.site import Stamp
from chronoglot.schemas.timeline_json import timeline_from_json
from chronoglot.schemas.timelines import Coverage, Entry, Event, Source, Timeline
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms.exports.changes import compare_timelines
from chronoglot.transforms.exports.escaping import web_link
from chronoglot.transforms.exports.folders import topic_folders
from chronoglot.transforms.exports.formats import to_csv, to_markdown
from chronoglot.transforms.exports.localization import page_phrases
from chronoglot.transforms.exports.pages import notebook_html
from chronoglot.transforms.exports.table import timelines_table
from chronoglot.transforms.exports.terminal import print_timeline
from chronoglot.transforms.exports.word import to_docx
from chronoglot.transforms.readers.saved_timelines import parse_timelines

FILES = render_timeline(flood())
EMPTY = Timeline(topic="all", language="xx", entries=())


def saying(text):
    entry = Entry(date=may(2), score=1, sentences=(sentence(text),))
    return Timeline(topic="all", language="en", entries=(entry,))


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def printed(timeline, **console):
    file = io.StringIO()
    print_timeline(timeline, Console(file=file, color_system=None, **console))
    return file.getvalue()


def as_text(content):
    if not content.startswith(b"PK"):
        return content.decode()
    return "\n".join(each.text for each in docx.Document(io.BytesIO(content)).paragraphs)


def test_json_has_the_documented_fields():
    record = json.loads(FILES["timeline.json"])
    assert (record["format"], record["topic"], record["language"]) == (1, "orlu flood", "en")
    entry = record["entries"][1]
    assert (entry["date"], entry["score"]) == ("2031-05-05", 0.4)
    assert entry["sentences"][0] == {
        "text": "The mayor resigned.",
        "original": "La alcaldesa dimitió.",
        "language": "es",
        "article_id": "a1",
        "url": "https://www.example.org/a?b=1&c=2",
        "published": "2031-05-03",
        "translator": "apertium",
        "generated": False,
        "sources": [],
        "warning": "",
        "headline": "",
        "outlet": "",
        "event": None,
        "edited": "",
        "extra": {},
    }


@pytest.mark.parametrize("timeline", [flood(), flood("ar"), hostile(), EMPTY], ids=range(4))
def test_json_round_trip(timeline):
    assert timeline_from_json(render_timeline(timeline)["timeline.json"]) == timeline


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 2}', "has format 2, but this Chronoglot reads up to format 1"),
        (b'{"format": 1, "topic": "a"}', "missing required field `language`"),
        (b'{"format": 1, "topic": 5}', "Expected `str`, got `int`"),
        (FILES["timeline.json"][:99], "is damaged"),
        (b"[" * 100_000, "is damaged"),
    ],
    ids=range(5),
)
def test_unusable_json_is_refused(content, message):
    with pytest.raises(InputError, match=f"^last.json .*{message}"):
        timeline_from_json(content, "last.json")


JSON_VALUES = st.sampled_from(
    [None, True, -1, 1e999, 10**400, "", "2031-02-30", [], [[]], {}, {"": 1}]
)


@given(st.data())
def test_any_damage_to_the_json_is_read_or_refused(data):
    record = node = json.loads(FILES["timeline.json"])
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list)):
            break
        node = node[key]
    node[key] = data.draw(JSON_VALUES)
    try:
        outcome = len(timeline_from_json(json.dumps(record)).entries)
    except InputError as error:
        outcome = str(error).split()[0]
    assert outcome in (4, "timeline.json")


@given(st.lists(st.dates(), min_size=1, max_size=3, unique=True), st.dates())
def test_the_chart_holds_every_chosen_day(days, published):
    entries = tuple(Entry(date=day, score=1, sentences=()) for day in sorted(days))
    coverage = (Coverage(published, "es", 1),)
    timeline = Timeline(topic="a", language="en", entries=entries, coverage=coverage)
    page = lxml.html.fromstring(render_timeline(timeline)["timeline.html"])
    marks = [float(x.rstrip("%")) for x in page.xpath("//circle/@cx")]
    assert len(marks) == len(days)
    assert [0, *marks, 100] == sorted([0, *marks, 100])


def test_a_few_articles_from_years_before_do_not_squeeze_the_chart():
    old = [Coverage(dt.date(year, 1, 1), "es", 1) for year in (2001, 2011, 2021)]
    story = [Coverage(dt.date(2031, 5, day), "es", 5) for day in range(1, 21)]
    entry = Entry(date=dt.date(2031, 5, 10), score=1, sentences=())
    timeline = Timeline(topic="a", language="en", entries=(entry,), coverage=(*old, *story))
    page = lxml.html.fromstring(render_timeline(timeline)["timeline.html"])
    assert page.xpath("//circle/@cx") == ["47.50%"]
    assert "Outside this period: 3 articles" in page.text_content()


def test_text_format():
    assert FILES["timeline.txt"].decode().split("-" * 32 + "\n") == [
        "2031-05-02\nThe dam at Orlu broke.\n",
        "2031-05-05\nThe mayor resigned.\nAid arrived.\n",
        "2031-05-09\n",
        "2031-05-20\nAn inquiry opened.\n",
        "",
    ]


def test_csv_has_a_row_for_each_sentence_and_each_empty_day():
    assert [
        (r["date"], r["language"], r["unreported"]) for r in csv_rows(FILES["timeline.csv"])
    ] == [
        ("2031-05-02", "en", "False"),
        ("2031-05-05", "es", "True"),
        ("2031-05-05", "ar", "True"),
        ("2031-05-09", "", "False"),
        ("2031-05-20", "es", "False"),
    ]


@pytest.mark.parametrize("text", ["=1+1", " \t+1", "\r-2", "@SUM(A1)", "\x1b=1", "＝1"])
def test_csv_holds_no_formula(text):
    assert csv_rows(to_csv(saying(text)))[0]["text"].startswith("'")


MARKS = st.sampled_from([*string.punctuation, " ", "a", "1", "1. ", "<b>", "&amp;", "\n", "](x)"])


@given(st.lists(MARKS, min_size=1, max_size=8).map("".join).filter(str.strip))
def test_markdown_shows_any_text_as_it_is(text):
    rendered = MarkdownIt().enable("strikethrough").render(to_markdown(saying(text)).decode())
    [item] = lxml.html.fromstring(rendered).findall(".//li")
    assert item.text == " ".join(text.split())
    assert [child.tag for child in item] == ["br", "em", "a"]


def test_a_warning_reaches_every_export_in_the_readers_words():
    warning = Concern.NUMBER.about(["<i>18", "six"])
    line = sentence("Six fell.", "Cayeron 18.", "es", warning=warning)
    timeline = dataclasses.replace(
        flood(), entries=(Entry(date=may(2), score=1, sentences=(line,)),)
    )
    files = render_timeline(timeline, EMPTY)
    views = [
        *(as_text(each) for name, each in files.items() if name != "history.json"),
        printed(timeline),
        notebook_html(timeline),
    ]
    assert [view for view in views if "A number may be wrong" not in view] == []
    assert "<i>" not in notebook_html(timeline) + files["timeline.html"].decode()
    assert timelines_table([timeline])["sentences"][0][0]["warning"].as_py() == warning
    assert parse_timelines(files["timeline.txt"].decode(), "a") == [{may(2): ("Six fell.",)}]
    assert "Zahl" in printed(dataclasses.replace(timeline, language="de"))


def test_timelinejs():
    events = json.loads(FILES["timelinejs.json"])["events"]
    assert [event["start_date"]["day"] for event in events] == [2, 5, 9, 20]
    assert events[1]["text"]["headline"] == "The mayor resigned."
    assert "<em>Not reported in English</em>" in events[1]["text"]["text"]


def test_timelinejs_marks_edits_and_the_scorers_file_does_not():
    own = sentence("Cracks showed.", article_id="", url="", edited="written")
    entry = Entry(date=may(2), score=1, sentences=(own,), pinned=True)
    files = render_timeline(dataclasses.replace(flood(), entries=(entry,)))
    assert json.loads(files["timelinejs.json"])["events"][0]["text"]["text"] == (
        "<p>Cracks showed.<br><small>Written by an editor</small></p>"
        "<p><small>Pinned by an editor</small></p>"
    )
    assert files["timeline.txt"].decode().splitlines()[:2] == ["2031-05-02", "Cracks showed."]


def test_the_word_report():
    line = sentence("The dam broke.", headline="Flood in Orlu", outlet="The Post")
    entries = (Entry(date=may(2), score=1, sentences=(line,)), flood().entries[1])
    built = Stamp(dt.datetime(2031, 6, 1, 5, tzinfo=dt.UTC), may(31))
    report = docx.Document(
        io.BytesIO(to_docx(dataclasses.replace(flood(), entries=entries), built))
    )
    texts = [each.text for each in report.paragraphs]
    assert texts[:2] == ["Orlu flood", "May 2, 2031 – May 5, 2031"]
    assert texts[2].endswith("Built: May 31, 2031")
    first = texts.index("Day by day") + 1
    assert texts[first : first + 3] == ["May 2, 2031", "The dam broke. [1]", "May 5, 2031"]
    assert texts[-4] == f"[1]\t“Flood in Orlu” · The Post · May 3, 2031 · {line.url}"
    assert texts[-2] == "[3]\tar/7 · May 3, 2031"
    assert [link.url for link in report.paragraphs[-4].hyperlinks] == [line.url]
    assert report.paragraphs[first + 1].hyperlinks[0].fragment == "source1"
    assert "source1" in report.element.xpath("//w:bookmarkStart/@w:name")
    footer = report.sections[0].footer.paragraphs[0]._p
    assert footer.xpath("w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]
    properties = report.core_properties
    assert (properties.created, properties.modified) == (built.time, built.time)


def test_hostile_text_stays_text_everywhere():
    files = render_timeline(hostile(), EMPTY)
    texts = [*map(as_text, files.values()), printed(hostile())]
    assert not set("\x1b\x9b\u202e") & set("".join(texts))
    assert "[bold red]rich[/]" in texts[-1]
    slides = json.loads(files["timelinejs.json"])
    fragments = [*slides["title"]["text"].values(), *slides["events"][0]["text"].values()]
    fragments += [MarkdownIt().render(files["timeline.md"].decode()), notebook_html(hostile())]
    tree = lxml.html.fromstring(f"<div>{''.join(fragments)}</div>")
    assert tree.xpath("//script | //img | //style") == []
    assert set(tree.xpath("//@href")) == {
        "https://example.org/%22%3E%3Cscript%3Ex%3C/script%3E%29%5Ba%5D%28b%20c"
    }


@pytest.mark.parametrize(
    "url", ["JavaScript:x", "java\nscript:x", "data:text/html,x", "//a.org", "http://[", "http:x"]
)
def test_only_web_addresses_are_linked(url):
    assert web_link(url) == ""


def test_terminal():
    assert printed(flood()).split("\n\n")[2].splitlines()[:3] == [
        "2031-05-05  4 articles (Spanish 3, Arabic 1)",
        "  The mayor resigned.",
        "    Machine-translated from Spanish · example.org  Not reported in English",
    ]
    assert "  The mayor\n  resigned.\n" in printed(flood(), force_terminal=True, width=16)
    assert printed(flood("de")).count("Kein Artikel ist auf Deutsch") == 1


def test_a_terminal_that_lacks_a_character_shows_a_question_mark():
    file = io.TextIOWrapper(io.BytesIO(), "ascii")
    print_timeline(saying("Dimitió."), Console(file=file))
    assert b"Dimiti?." in file.buffer.getvalue()


def test_table_has_every_entry_and_a_version(tmp_path):
    pq.write_table(timelines_table([flood("es"), flood(), EMPTY]), tmp_path / "a.parquet")
    table = pq.read_table(tmp_path / "a.parquet")
    assert table.schema.metadata[b"chronoglot.format"] == b"1"
    assert table["language"].to_pylist() == ["en"] * 4 + ["es"] * 4
    rows = table.to_pylist()
    assert (rows[2]["date"], rows[2]["sentences"], rows[2]["articles"]) == (may(9), [], [("zh", 1)])
    assert rows[3]["sentences"][0]["sources"][1]["article_id"] == "a3"


def test_changes():
    first, second, third, fourth = flood().entries
    reworded = dataclasses.replace(second, sentences=(sentence("Old."),))
    old_entries = (dataclasses.replace(first, score=0), reworded, third)
    before = dataclasses.replace(flood(), entries=old_entries)
    after = dataclasses.replace(flood(), entries=(first, second, fourth))
    record = json.loads(render_timeline(after, before)["changes.json"])
    assert record["new"] == [
        {"date": "2031-05-20", "sentences": ["An inquiry opened."], "warnings": [""]}
    ]
    assert [(e["date"], e["before"]) for e in record["changed"]] == [("2031-05-05", ["Old."])]
    assert record["gone"] == [{"date": "2031-05-09", "before": [], "reason": "outranked"}]
    assert compare_timelines(None, after).new == after.entries
    assert "changes.json" not in FILES


def test_safe_topics_keep_their_names_and_others_do_not_depend_on_company():
    safe = ["all", "Chris_Brown", "orlu flood", "朝鲜", "Côte d'Ivoire", "h1n1.v2", "libya"]
    folders = topic_folders([*safe, "../../etc", "Libya", "Timelines"])
    assert [folders[topic] for topic in safe] == safe
    assert folders["../../etc"] == topic_folders(["../../etc"])["../../etc"]
    assert [folders[t][:-8] for t in ("../../etc", "Libya", "Timelines")] == [
        "etc-",
        "libya-",
        "timelines-",
    ]


@pytest.mark.parametrize("name", ["stories", "sentences", "stories.json", "feed-en.xml"])
def test_a_topic_takes_no_name_of_the_sites_own(name):
    assert topic_folders([name])[name] != name


TRICKY = ["", ".", "..", "a", "A", "a/b", "a\\b", "é", "e\u0301", "NUL.txt", "run.json", "中" * 99]


@given(st.lists(st.sampled_from(TRICKY) | st.text(max_size=6)))
def test_folders_never_escape_or_collide(topics):
    topics += topic_folders(topics).values()
    folders = [unicodedata.normalize("NFC", f).casefold() for f in topic_folders(topics).values()]
    assert len(set(folders)) == len(set(topics))
    for folder in folders:
        assert not set(folder) & set('/\\:*?"<>|\0')
        assert not folder.startswith(".")
        assert folder not in ("", "run.json", "nul.txt")
        assert len(folder.encode()) < 255


@pytest.mark.parametrize("language", sorted({*languages_with("page")} - {"en"}))
def test_every_language_has_every_phrase_with_the_same_blanks(language):
    def blanks(table):
        forms = {key: value if isinstance(value, list) else [value] for key, value in table.items()}
        names = {key: [blanks_in(form) for form in forms[key]] for key in forms}
        # A form for one or two may say its number in a word.
        assert all(
            each[-1] - {"count"} <= own <= each[-1] for each in names.values() for own in each
        )
        return {key: each[-1] for key, each in names.items()}

    def blanks_in(form):
        return {name for _, name, _, _ in string.Formatter().parse(form) if name}

    # `page_phrases` fills a gap with English, so the language's own file is what is compared.
    own = language_data(language)["page"]
    assert blanks(own) == blanks(page_phrases("en"))


@pytest.mark.parametrize(
    ("reports", "english_on", "marked"),
    [({"es": 2}, 6, True), ({"es": 2, "en": 1}, 6, False), ({"es": 2}, 25, False)],
)
def test_the_mark_is_true_of_the_event_and_needs_articles_from_that_time(
    reports, english_on, marked
):
    event = Event("e1", reports, Source("a0", "es", may(5), outlet="El Faro"))
    line = sentence("The mayor resigned.", "La alcaldesa dimitió.", "es", event=event)
    entry = Entry(date=may(5), score=1, sentences=(line,), articles={"en": 4, "es": 2})
    coverage = (Coverage(may(5), "es", 2), Coverage(may(english_on), "en", 4))
    timeline = Timeline(topic="t", language="en", entries=(entry,), coverage=coverage)
    files = render_timeline(timeline)
    for name in ("timeline.html", "timeline.md", "timelinejs.json"):
        assert (b"Not reported in English" in files[name]) == marked
    assert b"First in El Faro (Spanish)" in files["timeline.md"]
    assert timeline_from_json(files["timeline.json"]) == timeline
