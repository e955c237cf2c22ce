import datetime as dt
import importlib.metadata
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from chronoglot.model.dates import check_tagger, load_tagger, tagger_languages
from chronoglot.schemas.errors import ChronoglotError, InputError

WEDNESDAY = dt.date(2011, 12, 14)


@pytest.fixture(scope="module")
def heideltime():
    try:
        check_tagger("heideltime")
    except InputError as error:
        pytest.skip(str(error))
    return load_tagger("heideltime")


def test_an_unknown_tagger_is_refused():
    with pytest.raises(InputError, match=r"no date tagger 'x'\. Choose from: builtin, heideltime"):
        check_tagger("x")


def test_languages():
    assert tagger_languages("builtin") is None
    assert tagger_languages("heideltime") == {"en", "es", "fr", "it", "de", "zh"}


def test_a_missing_extra_says_what_to_install(monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)
    with pytest.raises(InputError, match=r'pip install "\.\[heideltime\]"'):
        check_tagger("heideltime")


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "It shut yesterday, having opened on March 3, 2009."),
        ("es", "Cerró ayer, y abrió el 3 de marzo de 2009."),
        ("fr", "Il a fermé hier, après avoir ouvert le 3 mars 2009."),
        ("it", "Ha chiuso ieri, dopo aver aperto il 3 marzo 2009."),
        ("de", "Er schloss gestern und öffnete am 3. März 2009."),
        ("zh", "大坝昨天关闭，它于2009年3月3日开放。"),
    ],
)
def test_heideltime_reads_each_language(heideltime, language, sentence):
    [mentions] = heideltime.tag([sentence], language, WEDNESDAY)
    assert [(str(m.day), m.kind) for m in mentions] == [
        ("2011-12-13", "relative"),
        ("2009-03-03", "explicit"),
    ]


def test_heideltime_spans_survive_odd_characters_and_threads(heideltime):
    sentences = ["😀😀 <b>It\x00 shut\u00a0on Monday.", "", "It rained yesterday."]
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(lambda _: heideltime.tag(sentences, "en", WEDNESDAY), range(3)):
            spans = [
                [s[m.start : m.end] for m in ms] for s, ms in zip(sentences, found, strict=True)
            ]
            assert spans == [["Monday"], [], ["yesterday"]]


def test_heideltime_without_text_or_publication_day(heideltime):
    assert heideltime.tag([], "en", WEDNESDAY) == []
    assert heideltime.tag([" "], "en", WEDNESDAY) == [()]
    [mentions] = heideltime.tag(["It shut yesterday and opened on March 3, 2009."], "en", None)
    assert [mention.day for mention in mentions] == [dt.date(2009, 3, 3)]


def test_heideltime_refuses_other_languages(heideltime):
    with pytest.raises(InputError, match="reads en, es, fr, it, de, zh, and not 'pt'"):
        heideltime.tag(["Ontem."], "pt", WEDNESDAY)


def test_heideltime_names_the_article_that_it_fails_on(heideltime, monkeypatch):
    # Without TreeTagger's tokens, HeidelTime itself returns no dates and no error.
    monkeypatch.setattr(heideltime._java, "_add_tokens", lambda document, lines: None)
    with pytest.raises(ChronoglotError, match="article of 2011-12-14 at '昨天'"):
        heideltime.tag(["昨天"], "zh", WEDNESDAY)


@pytest.mark.usefixtures("heideltime")
def test_heideltime_prints_nothing_writes_nothing_and_exits(tmp_path):
    script = """
import datetime, threading
from chronoglot.model.dates import load_tagger
def tag():
    [[found]] = load_tagger("heideltime").tag(["Llegó ayer."], "es", datetime.date(2011, 12, 14))
    print(found.day)
threading.Thread(target=tag).start()
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, "2011-12-13\n", "")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("heideltime")
def test_a_worker_with_a_jvm_still_ends_on_sigterm():
    script = """
import os, signal, time
from chronoglot.model.dates import load_tagger
load_tagger("heideltime")
os.kill(os.getpid(), signal.SIGTERM)
time.sleep(5)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM
