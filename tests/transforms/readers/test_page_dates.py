"""Which date on a page is its article's own, and which day a UTC stamp falls on."""

import datetime as dt
import json

import pytest
from support.article_files import read, write
from support.documents import page, word

from chronoglot.transforms.readers.reading import read_records

MASTHEAD = '<header><a href="/">The Post</a><div class="date">Friday 9 January 2032</div></header>'
TEASER = (
    '<a href="/b">Council debates the old dam again</a> <time datetime="2030-01-09">9 Jan</time>'
)
EVENING = '<meta property="article:published_time" content="2031-05-03T02:40:00Z">'


def linked_data(*nodes):
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>'


def day_of(tmp_path, markup, name="a.html", **options):
    articles, left_out = read(write(tmp_path / name, markup), **options)
    return str(articles[0].date) if articles else left_out[0].reason


@pytest.mark.parametrize(
    ("credit", "language"),
    [
        ("<p>2 May 2031</p>", "en"),
        ("<span>By <a href='/author/a'>Ana Ruiz</a></span><span>May 2nd, 2031</span>", "en"),
        ("<p>Updated 7 May 2031 | First published 2 May 2031</p>", "en"),
        ("<p>Last updated: May 7, 2031</p><p>May 2, 2031 at 9:15 a.m.</p>", "en"),
        ("<p>Posted on May 2, 2031 by Ana Ruiz in Floods</p>", "en"),
        ("<p>What the 9 March 2030 report foresaw</p><p>Fri 2 May 2031 09.15 BST</p>", "en"),
        (
            "<time class=updated datetime=2031-05-07></time><time datetime=2031-05-02></time>",
            "en",
        ),
        ("<meta itemprop='datePublished' content='2031-05-02'>", "en"),
        ("<figure><figcaption>The dam, 9 March 2030</figcaption></figure><p>2031-05-02</p>", "en"),
        ("<aside><address>Ana Ruiz</address>2 May 2031</aside>", "en"),
        ("<p>Publié le 2 mai 2031 à 09h15, mis à jour le 7 mai 2031</p>", "fr"),
        ("<p>Madrid, viernes 2 de mayo de 2031</p>", "es"),
        ("<p>Von Ana Ruiz · 02.05.2031, 09:15 Uhr</p>", "de"),
        ("<p>2 мая 2031 г., 09:15</p>", "ru"),
        ("<p>2031年05月02日 09:15 来源：新华网</p>", "zh"),
        ("<p>2031. május 2. 09:15</p>", "hu"),
        *(("<p>05/02/2031</p>", "en-US"), ("<p>02/05/2031</p>", "en-GB"), ("<p>2/5/31</p>", "it")),
        *(("<p>Friday, 05/02/2031</p>", "en"), ("<p>Fri 02/05/2031</p>", "en-US")),
    ],
)
@pytest.mark.parametrize(
    "around",
    [
        {"before": MASTHEAD, "after": f"<aside>{TEASER}</aside>"},
        {
            "head": '<meta property="og:image" content="https://post.example/2019/05/28/a.jpg">',
            "before": f"<ul><li>{TEASER}</li></ul>",
            "after": "<div id='comments'><p>Posted 8 May 2031</p></div><footer>© 2032</footer>",
        },
    ],
    ids=["masthead and aside", "picture, list and comments"],
)
def test_the_date_under_the_headline_wins(tmp_path, credit, language, around):
    assert day_of(tmp_path, page(credit=credit, language=language, **around)) == "2031-05-02"


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta name="DC.date.issued" content="2031-05-02">'},
        {"head": '<link rel="canonical" href="https://post.example/2031/05/02/dam/">'},
        {"head": '<meta name="date" content="2032-01-09">', "credit": "<p>2 May 2031</p>"},
        {"head": '<meta name="pubdate" content="0001-01-01">', "credit": "<p>2 May 2031</p>"},
        {
            "head": linked_data(
                {"@type": "ImageObject", "datePublished": "2019-05-28"},
                {"@type": "NewsArticle", "headline": "Other", "datePublished": "2030-01-09"},
                {
                    "@type": "NewsArticle",
                    "headline": "Dam breaks above Orvela",
                    "datePublished": "2031-05-02",
                },
            )
        },
        {"after": "<p>This entry was posted on 2 May 2031.</p>"},
        {"credit": f"<p>Berlin, den 02.05.2031 – {'Der Damm brach in der Nacht. ' * 9}</p>"},
        {"credit": f"<p><b class=date>2 May 2031</b> {'The dam broke in the night. ' * 9}</p>"},
        {"after": "<div>Stand: 02.05.2031</div>"},
        {"head": EVENING, "credit": "<p>May 2, 2031</p>"},
        {"head": EVENING, "credit": "<p>Ana Ruiz, May 2 at 10:40 p.m.</p>"},
        {"head": EVENING, "credit": "<p>ORVELA, May 2 (Reuters) - It broke.</p>"},
        {"head": EVENING + '<meta property="og:url" content="https://post.example/2031/05/02/a">'},
        {
            "head": EVENING
            + linked_data({"@type": "Article", "datePublished": "2031-05-02T22:40-04:00"})
        },
        {"credit": "<time datetime='2031-05-03T02:40:00Z'>May 2, 2031</time>"},
        {"head": EVENING.replace("03T02", "01T22"), "credit": "<p>2031年5月2日 7時40分</p>"},
        {"head": EVENING.replace("03T02", "02T22"), "credit": "<p>Updated 3 May 2031</p>"},
    ],
)
def test_other_places_that_date_a_page(tmp_path, parts):
    assert day_of(tmp_path, page(**{"credit": "", "before": MASTHEAD} | parts)) == "2031-05-02"


def test_a_page_keeps_its_time(tmp_path):
    [article], _ = read(write(tmp_path / "a.html", page(credit="<p>May 2, 2031</p>", head=EVENING)))
    assert article.time == dt.datetime(2031, 5, 3, 2, 40, tzinfo=dt.UTC)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"credit": "<p>05/02/2031</p>"}, "may be day-first or month-first"),
        ({"credit": "<p>2 May 2031</p><p>9 March 2030</p>"}, "nothing tells which is its own"),
        ({"credit": "", "before": MASTHEAD}, "stands in the masthead, the foot or"),
        ({"credit": "", "after": f"<div>{TEASER}</div>"}, "does not date its article"),
        ({"credit": "", "after": "<footer>9 January 2032</footer>"}, "does not date"),
        ({"credit": "", "before": "<div>9 January 2032</div><nav>News</nav>"}, "does not date"),
    ],
)
def test_a_date_in_doubt_rejects_the_page_unless_its_folder_has_one(tmp_path, parts, cause):
    assert cause in day_of(tmp_path, page(**parts))
    assert day_of(tmp_path, page(**parts), "2031-06-01/a.html") == "2031-06-01"
    assert day_of(tmp_path, page(**parts), uses_dates=False) == "None"


def test_the_flag_settles_the_order(tmp_path):
    markup = page(credit="<p>05/02/2031</p>")
    assert day_of(tmp_path, markup, date_order="month-first") == "2031-05-02"


@pytest.mark.parametrize(
    ("head", "day"),
    [
        (["Inquiry into 9 March 2030 collapse", "2 May 2031"], "2031-05-02"),
        (["9 March 2030: the day the dam broke", "By Ana Ruiz, May 2, 2031"], "2031-05-02"),
        (["Remembering 9 March 2030"], "None"),
        (["The flood of 9 March 2030", "One year after 9 March 2030"], "None"),
        (["Dam breaks", "On 9 March 2030, a report had warned of it."], "None"),
        (["Enquête sur le drame du 9 mars 2030", "vendredi 2 mai 2031"], "2031-05-02"),
        (["9 January 2032", "Dam breaks", "Updated 7 May 2031", "2 May 2031"], "2031-05-02"),
        (["The Post, 2 May 2031, page 3", "Dam breaks"], "2031-05-02"),
        (["Dam breaks", "ORVELA, May 2, 2031 (AFP) - The dam broke."], "2031-05-02"),
        (["Dam breaks", "2031年5月2日"], "2031-05-02"),
        (["Dam breaks", "05/02/2031"], "the date '05/02/2031' (whole file) may be day-first"),
    ],
)
def test_a_document_takes_no_date_from_its_headline(tmp_path, head, day):
    assert day_of(tmp_path, word([*head, "The town was flooded."]), "a.docx").startswith(day)


@pytest.mark.parametrize(
    ("stamp", "text", "day"),
    [
        ("2031-05-03T02:40:00Z", "ORVELA, May 2 (Reuters) - It broke.", 2),
        ("2031-05-03 02:40:00", "Lima, 2 may (EFE).- Se rompió.", 2),
        (1935542400, "MONTRÉAL, 2 mai 2031 (AFP) - Il a cédé.", 2),
        ("2031-05-01T23:40:00Z", "(ANSA) - ROMA, 02 MAG - La diga è crollata.", 2),
        ("2031-05-01T18:40:00Z", "新华社北京5月2日电 大坝垮塌。", 2),
        ("2031-05-01T22:40:00Z", "МОСКВА, 2 мая — РИА Новости. Плотина рухнула.", 2),
        ("2031-05-03T02:40:00+02:00", "ORVELA, May 2 (Reuters) - It broke.", 3),
        ("2031-05-03T15:40:00Z", "ORVELA, May 2 (Reuters) - It broke.", 3),
        ("2031-05-03T02:40:00Z", "The dam broke on May 2 - a Friday.", 3),
    ],
)
def test_a_dateline_gives_the_local_day_of_a_utc_stamp(stamp, text, day):
    [article] = read_records([{"date": stamp, "text": text}])
    assert article.date == dt.date(2031, 5, day)
