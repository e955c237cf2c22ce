"""The pairs that the shipped ClueGraphSum learned from, and the articles that it is tested on.

    python benchmarks/cgs_pairs.py DATA WORK

The model reads machine translations. So Apertium takes English articles into Spanish, French or
Italian and back, and the summary to learn is one of the clean text: the highlights of a CNN
article, or what the backbone writes of one that has none.
"""

import argparse
import functools
import gzip
import itertools
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from nltk.tokenize.treebank import TreebankWordDetokenizer

from chronoglot.model.cgs.checkpoint import join
from chronoglot.model.cgs.checkpoint_files import ENGLISH_BACKBONE
from chronoglot.model.cgs.generation import Generator
from chronoglot.model.clues.articles import article_text
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.summarizers.abstractive import written_lines
from chronoglot.model.summarizers.articles import best_part
from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.sentences import split_sentences
from chronoglot.model.text.words import terms
from chronoglot.model.translation import load_translator, plan_translation
from chronoglot.schemas.articles import Article
from chronoglot.schemas.checkpoints import AROUND_A_BACKBONE, Manifest
from chronoglot.schemas.summaries import DEFAULT_SENTENCES, Brief, Pair, Passage

SHAPE = AROUND_A_BACKBONE[0]
TESTED, VALIDATED, SILVER_PER_STORY, SILVER_FROM_CNN = 200, 40, 45, 360
SENTENCES_TRANSLATED = 40
# A highlight that says what the model has not read would teach it to make things up.
LEAST_READ = 0.6
# English stays among them, for the readers who have a good translator.
WAYS = ("es", "fr", "es", "it", "es", "en")
TEST_SETS = ("cnn", "ntrex")
Sentences = Sequence[str]


def translated(texts: Sequence[Sentences], source: str, target: str) -> list[list[str]]:
    if source == target:
        return list(map(list, texts))
    plan = plan_translation("apertium", [(source, target)])
    jobs = [(sentence, plan.routes[0]) for text in texts for sentence in text]
    done = iter(load_translator(plan, "cpu").unguarded(jobs))
    return [[drafts[0] for _ in text if (drafts := next(done))] for text in texts]


def best_sentences(text: str) -> Sentences:
    article = article_text(clean_article(Article(text=text, language="en")))
    return best_part(article, SHAPE.max_sentences).sentences


def highlighted(row: dict[str, str]) -> Pair:
    read = best_sentences(row["text"])
    known = set(terms(" ".join(read), "en"))
    lines = [line.removesuffix(" .").rstrip(".") + "." for line in row["summary"].splitlines()]
    said = {line: terms(line, "en") for line in lines}
    kept = [x for x in lines if sum(t in known for t in said[x]) >= LEAST_READ * len(said[x])]
    return Pair(text="\n".join(read), summary=" ".join(kept), article_id=row["id"])


def untokenized(line: str) -> str:
    joined = TreebankWordDetokenizer().detokenize(line.replace('"', "``").split(), True)
    joined = re.sub(r"(?<=\w) - (?=\w)", "-", joined)
    return re.sub(r'" ?([^"]*?) ?"', r'"\1"', re.sub(r'(?<=\S)"(?=\w)', '" ', joined))


def without_highlights(data: Path, cnn: Sequence[dict[str, str]]) -> Iterator[Sentences]:
    """Articles of every story, and what the best sentences leave of the longer CNN ones."""
    for file in sorted([*data.glob("t17/*/articles.*"), *data.glob("entities/*/articles.*")]):
        rows = gzip.decompress(file.read_bytes()).splitlines()
        random.Random(0).shuffle(rows)
        lines = (json.loads(row)["text"].splitlines()[:SENTENCES_TRANSLATED] for row in rows)
        found = (best_sentences("\n".join(map(untokenized, each))) for each in lines)
        yield from itertools.islice(filter(is_full, found), SILVER_PER_STORY)

    def remainder(text: str) -> Sentences:
        read = best_sentences(text)
        return best_sentences("\n".join(s for s in split_sentences(text, "en") if s not in read))

    yield from itertools.islice(
        filter(is_full, (remainder(r["text"]) for r in cnn)), SILVER_FROM_CNN
    )


def is_full(sentences: Sentences) -> bool:
    return len(sentences) == SHAPE.max_sentences


@functools.cache
def teacher(device: str) -> Generator:
    manifest = Manifest(
        source_language="en",
        target_language="en",
        architecture=replace(SHAPE, rank=0, fills=True, variant="backbone"),
        backbone=resolve_model(ENGLISH_BACKBONE),
    )
    return Generator(join(manifest, None, device, "fp32"), manifest)


def taught(texts: Sequence[Sentences], device: str) -> Iterator[Pair]:
    briefs = [Brief(tuple(Passage(s, "en") for s in x), "en", DEFAULT_SENTENCES) for x in texts]
    for text, summary in zip(texts, teacher(device).write(briefs), strict=True):
        yield Pair(text="\n".join(text), summary=" ".join(written_lines(summary, "en")))


def there_and_back(pairs: Sequence[Pair], ways: Sequence[str] = WAYS) -> Iterator[Pair]:
    for language in sorted(set(ways)):
        own = [pair for pair, way in zip(pairs, itertools.cycle(ways)) if way == language]
        there = translated([pair.text.splitlines() for pair in own], "en", language)
        for pair, back in zip(own, translated(there, language, "en"), strict=True):
            yield replace(pair, text="\n".join(back), language="en", summary_language="en")


def in_spanish(rows: Sequence[dict[str, str]]) -> Iterator[Pair]:
    texts = [split_sentences(row["text"], "en")[:SENTENCES_TRANSLATED] for row in rows]
    for row, text in zip(rows, translated(texts, "en", "es"), strict=True):
        yield Pair(
            text="\n".join(text), summary=row["summary"], article_id=row["id"], language="es"
        )


def save(file: Path, pairs: Iterable[Pair]) -> None:
    file.write_bytes(msgspec.json.Encoder().encode_lines(list(pairs)))


def load(file: Path) -> list[Pair]:
    return msgspec.json.Decoder(Pair).decode_lines(file.read_bytes())


def cnn_rows(data: Path) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """To learn from, and to test on. Pages that share their highlights are not articles."""
    rows = list(map(json.loads, (data / "cnndm.jsonl").read_bytes().splitlines()))
    rows = [row for row in rows if "CNN Student News" not in row["summary"]]
    return rows[:-TESTED], rows[-TESTED:]


def test_pairs(name: str, data: Path, work: Path) -> list[Pair]:
    """NTREX's articles are in people's Spanish. Their references are model-written."""
    if name == "cnn":
        return load(work / "test.jsonl")
    lines = defaultdict(list)
    for row in map(json.loads, (data / "ntrex.jsonl").read_bytes().splitlines()):
        lines[row["document"]].append(row["es"])
    references = Path(__file__).with_name("ntrex_highlights.jsonl").read_bytes().splitlines()
    # The first line is the headline.
    return [
        Pair(text="\n".join(lines[row["id"]][1:]), summary=row["summary"], article_id=row["id"])
        for row in map(json.loads, references)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    cnn, tested = cnn_rows(args.data)
    real = [pair for pair in map(highlighted, cnn[VALIDATED:]) if pair.summary]
    silver = list(without_highlights(args.data, cnn[VALIDATED:]))
    steps = {
        "silver": lambda: there_and_back(list(taught(silver, args.device))),
        "highlights": lambda: there_and_back(real),
        "highlights-again": lambda: there_and_back(real, WAYS[1:] + WAYS[:1]),
        "validation": lambda: there_and_back(
            [pair for pair in map(highlighted, cnn[:VALIDATED]) if pair.summary], ["es"]
        ),
        "test": lambda: in_spanish(tested),
    }
    for name, make in steps.items():
        if not (file := args.work / f"{name}.jsonl").exists():
            save(file, make())


if __name__ == "__main__":
    main()
