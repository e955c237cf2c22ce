import datetime as dt
import json
import re
import tempfile
from pathlib import Path

import lxml.html
import pandas as pd
import pytest
from support.dam_story import DAM_BROKE, may

from chronoglot.pipelines import build_timelines
from chronoglot.schemas import Article, InputError, read_timeline

LEFT = "The mayor of the flooded town resigned & said that 3 < 5 million was too little."
RECORDS = [
    {"id": "a", "date": "2031-05-05", "text": DAM_BROKE, "url": "https://example.org/a"},
    {"id": "b", "date": "2031-05-12", "text": LEFT, "url": None},
]
QUICK = {"method": "single", "summarizer": "textrank-bm25"}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where temporary folders go."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def told(timeline):
    return [(e.date, s.text, s.article_id, s.url) for e in timeline.entries for s in e.sentences]


def test_a_dataframe_needs_no_output_and_displays_in_a_notebook(scratch):
    frame = pd.DataFrame(RECORDS).astype({"date": "datetime64[s]"}).set_index("date")
    timelines = build_timelines(frame, "English", start=pd.Timestamp("2031-05-05 18:00"), **QUICK)
    [timeline] = timelines
    assert told(timeline) == [
        (may(5), DAM_BROKE, "a", "https://example.org/a"),
        (may(12), LEFT, "b", ""),
    ]
    assert list(scratch.glob("chronoglot-*")) == []
    assert timelines._repr_html_() == timeline._repr_html_()
    view = lxml.html.fromstring(timeline._repr_html_())
    assert LEFT in view.text_content()
    assert view.xpath("//a/@href") == ["https://example.org/a"]


def test_rejected_records_stay_listed_where_the_warning_says(caplog):
    article = Article(
        id="c", date=may(20), text="Engineers began to build a new dam in the valley."
    )
    records = iter([*RECORDS, article, {"date": "soon", "text": "It will rain."}])
    [timeline] = build_timelines(records, "en", end="2031-05-30", start=may(6), **QUICK)
    assert [name for _, _, name, _ in told(timeline)] == ["b", "c"]
    listed = Path(re.search(r"1 of 4 records were rejected\. (\S+)", caplog.text)[1])
    assert json.loads(listed.read_text())["position"] == "record 4"


@pytest.mark.parametrize(
    ("articles", "arguments", "message"),
    [
        ([], {}, "No articles were given"),
        ("nowhere.csv", {}, "nowhere.csv: no such file"),
        ({"story": "It broke.", "date": "2031-05-05"}, {}, "record 1: .*story"),
        (RECORDS, {"target": []}, "names no language"),
        (RECORDS, {"target": "en,klingonese"}, "klingonese: unknown language"),
        (RECORDS, {"start": "May"}, "start='May' is not a day"),
        (RECORDS, {"end": dt.date(2031, 1, 1), "start": may(1)}, "is after"),
        (RECORDS, {"dates": 0}, "must be 1 or more"),
        (RECORDS, {"tagger": "best"}, "no date tagger 'best'"),
        (RECORDS, {"beam_options": ["--colour=blue"]}, "unrecognized arguments"),
    ],
)
def test_a_wrong_call_raises_input_error(articles, arguments, message):
    with pytest.raises(InputError, match=message):
        build_timelines(articles, **{"target": "en", **arguments})


def test_read_timeline_names_a_file_that_is_not_one(scratch):
    with pytest.raises(InputError, match=r"none\.json: cannot be read"):
        read_timeline(scratch / "none.json")
    (scratch / "run.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match=r"run\.json is damaged or not a timeline"):
        read_timeline(scratch / "run.json")


def test_a_retired_topic_stays_away_until_it_is_restored(scratch):
    def topics(**change):
        records = [each | {"topic": name} for each in RECORDS for name in ("dam", "flood")]
        build_timelines(records, "en", output=scratch / "out", **QUICK, **change)
        return sorted(each.parts[-3] for each in scratch.glob("out/*/en/timeline.json"))

    assert topics() == ["dam", "flood"]
    assert topics(retire="flood") == topics() == ["dam"]
    assert topics(restore="flood") == ["dam", "flood"]
