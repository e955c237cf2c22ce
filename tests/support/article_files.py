"""Writing small input files, and reading them back."""

import json

from chronoglot.schemas.articles import Article
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.planning import read_articles

RECORDS = [
    {"date": "2031-05-02", "language": "en", "title": "Dam breaks", "text": 'It broke, "at last".'},
    {"date": "2031-05-14", "language": "es", "title": "Dimisión", "text": "Dimitió; llovió.\nFin."},
    {"date": "2031-06-03", "language": "zh", "title": "调查", "text": "调查开始了。"},
]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def parted(records):
    """The articles, and the records that were left out."""
    records = list(records)
    articles = [record for record in records if isinstance(record, Article)]
    return articles, [record for record in records if not isinstance(record, Article)]


def read(*paths, **options):
    return parted(read_articles(paths, ReadOptions(**options)))


def read_clean(*paths, **options):
    articles, left_out = read(*paths, **options)
    assert left_out == []
    return articles


def as_records(articles):
    return [
        {"date": str(a.date), "language": a.language, "title": a.title, "text": a.text}
        for a in articles
    ]
