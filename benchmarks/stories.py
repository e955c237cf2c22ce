"""How well `chronoglot stories` sorts, how well `--query` finds, and what a large pile costs.

    python benchmarks/stories.py DATA [--only PART ...] [--sizes 10000 100000]

DATA holds ml-crisis/, t17/, entities/, zh-news/ and zh-stories.jsonl.gz. The parts `sort` and
`query` run the commands. The others call the model: `resamples` sorts harder piles, `several`
judges whether a pile is one story, `names` prints each story's name, and `weeks` follows ids.
"""

import argparse
import datetime as dt
import gzip
import itertools
import json
import random
import re
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
from scale_corpus import row, run_command, varied

from chronoglot.model.events.repeats import without_repeats
from chronoglot.model.stories.continuity import Registry, continued
from chronoglot.model.stories.queries import share_of
from chronoglot.model.stories.sketches import sketch
from chronoglot.model.stories.sorting import Sorting, clearly_several
from chronoglot.model.text.documents import clean_article
from chronoglot.schemas.articles import Article, Document
from chronoglot.schemas.stories import Sketch
from chronoglot.schemas.timeline_json import read_timeline
from chronoglot.transforms.readers.planning import read_articles

_SAME = {"egyptianprotest": "egypt", "libyawar": "libya", "syriancrisis": "syria"}
_QUERIES = {"Yemen uprising Saleh": "yemen", "Libya war Gaddafi": "libya", "swine flu": "h1n1"}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w{3,}")
_PARTS = ("sort", "query", "resamples", "several", "weeks")
_BUNDLED = Path(__file__).parents[1] / "pipelines/data"
_SAMPLE, _SEED = 300, 100

Stories = Mapping[str, list[Document]]


def labelled(path: Path) -> list[Article]:
    found = (each for each in read_articles(path) if isinstance(each, Article))
    return [
        replace(each, id=f"{path.name}-{n}", topic=_SAME.get(each.topic, each.topic))
        for n, each in enumerate(found)
    ]


def chinese(path: Path) -> list[Article]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [
            Article(
                id=line["id"],
                topic=line["story"],
                title=line["title"],
                text=line["text"],
                date=dt.date.fromisoformat(line["date"]),
            )
            for line in map(json.loads, lines)
        ]


def bcubed(found: Mapping[str, str], true: Mapping[str, str]) -> tuple[float, float]:
    """Precision and recall. An article in no story is a story of its own."""
    pairs = Counter((story or name, true[name]) for name, story in found.items())
    sizes = Counter(story or name for name, story in found.items())
    true_sizes = Counter(true[name] for name in found)
    return (
        sum(n * n / sizes[story] for (story, _), n in pairs.items()) / len(found),
        sum(n * n / true_sizes[story] for (_, story), n in pairs.items()) / len(found),
    )


def pile(articles: Sequence[Article], folder: Path) -> Path:
    path = folder / "pile.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for each in articles:
            fields = row(each) | {"topic": "", "title": each.title}
            print(json.dumps(fields, ensure_ascii=False, default=str), file=file)
    return path


def sort(
    label: str, articles: Sequence[Article], folder: Path, watched: Sequence[str] = ()
) -> None:
    cost = run_command(folder / label, "stories", pile(articles, folder))
    rows = pq.read_table(cost.output / "stories").to_pylist()
    found, true = {r["article_id"]: r["story"] for r in rows}, {a.id: a.topic for a in articles}
    precision, recall = bcubed(found, true)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"{label}: BCubed F1 {f1:.3f} (P {precision:.3f}, R {recall:.3f}); {cost}", flush=True)
    for topic in watched:
        own = Counter(story for name, story in found.items() if true[name] == topic)
        [(story, number)] = own.most_common(1)
        size = sum(each == story for each in found.values())
        print(f"  {topic}: {number} of {own.total()} in {story or 'none'}, which has {size}")


def ask_for_a_person(data: Path, folder: Path) -> None:
    flags = ("--query", "Tony Hayward", "--target=en")
    output = run_command(
        folder / "person", "timeline", data / "t17/bpoil/articles.jsonl.gz", *flags
    ).output
    entries = read_timeline(next(output.glob("*/en/timeline.json"))).entries
    lines = ["Hayward" in each.text for entry in entries for each in entry.sentences]
    print(f"Tony Hayward: {sum(lines)} of {len(lines)} lines name him")


def ask(articles: Sequence[Article], folder: Path) -> None:
    path, true = pile(articles, folder), {each.id: each.topic for each in articles}
    for query, topic in _QUERIES.items():
        flags = ("--query", query, "--target=en", "--translator=apertium", "--more=0")
        output = run_command(folder / topic, "timeline", path, *flags).output
        entries = read_timeline(next(output.glob("*/en/timeline.json"))).entries
        shown = [each for entry in entries for each in entry.sentences]
        lines = [true[each.article_id] == topic for each in shown]
        # Articles that are filed under one uprising report on the others too.
        named = [share_of(query, each.original, each.language) > 0 for each in shown]
        rows = map(json.loads, (output / "skipped.jsonl").read_bytes().splitlines())
        lost = sum(
            true.get(r["reason"].split()[2]) == topic for r in rows if "query" in r["reason"]
        )
        total = sum(each == topic for each in true.values())
        either = sum(map(max, lines, named))
        print(f"{query}: {sum(lines)} of {len(lines)} lines, {total - lost} of {total} articles")
        print(f"  {either} lines are from those articles or have a word of the query")


def parallel_worlds(articles: Sequence[Article]) -> Iterator[Article]:
    """Copies without end, each with names and years of its own."""
    for world in itertools.count():
        letters = "abcdefghijklmnopqrstuvwxyz"
        cipher = str.maketrans(letters, "".join(random.Random(world).sample(letters, 26)))
        for each in articles:
            text = _NAME.sub(
                lambda name, to=cipher: name[0].lower().translate(to).title(), each.text[:4000]
            )
            day = each.date and each.date - dt.timedelta(400 * world)
            yield varied(replace(each, text=text, date=day, topic=f"{each.topic}-{world}"), world)


def by_story(articles: Iterable[Article], name: str = "") -> Stories:
    """Cleaned, and cut to more than a sketch reads."""
    stories = defaultdict(dict)
    for each in articles:
        document = clean_article(replace(each, text=each.text[:12_000], topic=name or each.topic))
        head = replace(document, sentences=document.sentences[:60])
        stories[document.topic].setdefault(head.sentences, head)
    return {story: list(stories[story].values()) for story in sorted(stories)}


def sketched(documents: Iterable[Document]) -> list[Sketch]:
    together = without_repeats([replace(each, topic="") for each in documents])
    return sorted(map(sketch, together), key=Sketch.order)


def some(documents: Sequence[Document], most: int, dice: random.Random) -> list[Document]:
    return dice.sample(documents, min(most, len(documents)))


def without_bursts(documents: Sequence[Document], dice: random.Random) -> list[Document]:
    """Two articles of any three days, so that a story's quiet phases count."""
    spans = defaultdict(list)
    for each in documents:
        spans[each.published.toordinal() // 3].append(each)
    return [each for span in spans.values() for each in some(span, 2, dice)]


def brief(document: Document) -> Document:
    title, *rest = document.sentences
    return replace(document, sentences=(title, *[each for each in rest if not each.flaw][:2]))


def f1_of(documents: Sequence[Document]) -> float:
    sketches = sketched(documents)
    sorting = Sorting(sketches)
    found = {
        sketches[place].article_id: str(number) if number < sorting.stories else ""
        for number, group in enumerate(sorting.groups)
        for place in group
    }
    return statistics.harmonic_mean(bcubed(found, {each.id: each.topic for each in documents}))


def resample(short: Stories, long: Stories) -> None:
    """Each half of the Chinese stories and all of them, in ways that make stories fall apart."""
    variants = {
        "whole": lambda own, _: own,
        "6 to 20 articles": lambda own, dice: some(own, dice.randint(6, 20), dice),
        "no bursts": without_bursts,
        "three sentences": lambda own, dice: list(map(brief, some(own, len(own) * 4 // 5, dice))),
    }
    names = sorted(short)
    folds = {"first half": names[::2], "second half": names[1::2], "all": names}
    for (label, vary), (fold, chosen) in itertools.product(variants.items(), folds.items()):
        dice = random.Random(_SEED)
        piles = (
            [each for name in chosen for each in vary(short[name], dice)]
            for _ in range(1 if label == "whole" else 3)
        )
        print(f"Chinese, {label}, {fold}: F1 {statistics.mean(map(f1_of, piles)):.3f}", flush=True)
    dice = random.Random(_SEED)
    piles = (
        [each for own in long.values() for each in some(own, dice.randint(20, 60), dice)]
        for _ in range(5)
    )
    print(f"Long stories, 20 to 60 articles: F1 {statistics.mean(map(f1_of, piles)):.3f}")


def single_piles(
    long: Stories, short: Stories, dice: random.Random
) -> Iterator[tuple[str, str, list[Document]]]:
    for name, own in long.items():
        yield "a whole story", name, own
        for size in (10, 20, 30, 50):
            yield "10 to 50 articles", name, some(own, size, dice)
        dated = [each for each in own if each.published]
        for days in (7, 7, 30, 30):
            start = dice.choice(dated).published
            window = [each for each in dated if 0 <= (each.published - start).days < days]
            if len(window) >= 10:
                yield "a week or a month", name, window
    for name, own in short.items():
        yield "a short story", name, own


def mixed_piles(
    long: Stories, short: Stories, dice: random.Random
) -> Iterator[tuple[str, str, list[Document]]]:
    for one, other in itertools.combinations(long, 2):
        subjects = {long[one][0].topic, long[other][0].topic}
        are_uprisings = subjects <= {"egypt", "libya", "syria", "yemen"}
        if len(subjects) == 2 and (are_uprisings or dice.random() < 0.15):
            kind, name = "two uprisings" if are_uprisings else "two others", f"{one} and {other}"
            yield f"{kind}, whole", name, long[one] + long[other]
            large, small = dice.sample([long[one], long[other]], 2)
            yield f"{kind}, 160 and 40", name, some(large, 160, dice) + some(small, 40, dice)
            yield f"{kind}, 20 and 15", name, some(large, 20, dice) + some(small, 15, dice)
    for number in (2, 2, 2, 3, 3, 5, 10, 20, 40):
        chosen = dice.sample(sorted(short), number)
        yield "short stories", str(number), [each for name in chosen for each in short[name]]


def judge(piles: Iterable[tuple[str, str, list[Document]]], several: bool) -> None:
    """On the sample that a build takes."""
    tried, wrong, slowest = Counter(), defaultdict(list), 0.0
    for kind, name, documents in piles:
        sketches = sketched(sorted(documents, key=lambda each: each.digest)[:_SAMPLE])
        start = time.process_time()
        wrong[kind] += [name] * (bool(clearly_several(sketches)) != several)
        slowest = max(slowest, time.process_time() - start)
        tried[kind] += 1
    for kind, number in tried.items():
        print(f"{kind}: {number - len(wrong[kind])} of {number} right", *wrong[kind], sep="; ")
    print(f"At most {slowest:.2f} CPU s", flush=True)


def follow_weeks(documents: Sequence[Document]) -> None:
    """Each week is sorted alone, so that no article links a story to the last week's."""
    weeks, true = defaultdict(list), {each.id: each.topic for each in documents}
    for each in (each for each in documents if each.published):
        weeks[each.published.toordinal() // 7].append(each)
    registry, subjects, last_seen, fates = Registry(), {}, {}, Counter()
    for week in sorted(week for week in weeks if len(weeks[week]) >= 8):
        sorting = Sorting(sketches := sketched(weeks[week]))
        groups = [group for group in sorting.groups[: sorting.stories] if len(group) >= 4]
        members = [[sketches[place].article_id for place in group] for group in groups]
        stories = continued(list(map(sorting.describe, range(len(groups)))), members, registry)
        for story, ids in zip(stories, members, strict=True):
            [(subject, _)] = Counter(map(true.get, ids)).most_common(1)
            if story.id in subjects:
                fates["kept" if subjects[story.id] == subject else "given to another story"] += 1
            elif 0 < week - last_seen.get(subject, 0) <= 8:
                fates["lost"] += 1
            subjects[story.id], last_seen[subject] = subject, week
        registry = registry.after(stories, members)
    print("Ids from week to week:", dict(fates))


def call_the_model(data: Path, parts: Sequence[str]) -> None:
    short = by_story(chinese(data / "zh-stories.jsonl.gz"))
    sets = {name: by_story(labelled(data / name)) for name in ("t17", "ml-crisis", "entities")}
    for path in sorted((data / "zh-news").iterdir()):
        sets.setdefault("zh-news", {}).update(by_story(labelled(path), path.stem))
    long = {f"{name}/{story}": own for name in sets for story, own in sets[name].items()}
    if "resamples" in parts:
        resample(short, long)
    if "several" in parts:
        sample = by_story(labelled(_BUNDLED / "sample/articles.jsonl"), "sample")["sample"]
        more = by_story(labelled(_BUNDLED / "mixed/more.jsonl"), "more")["more"]
        whole = [
            ("a whole set", name, list(itertools.chain(*sets[name].values()))) for name in sets
        ]
        dice = random.Random(_SEED)
        judge([("the sample", "", sample), *single_piles(long, short, dice)], several=False)
        bundled = ("the mixed sample", "", sample + more)
        judge([bundled, *whole, *mixed_piles(long, short, dice)], several=True)
    if "weeks" in parts:
        follow_weeks([each for own in (*long.values(), *short.values()) for each in own])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=_PARTS, nargs="+", default=_PARTS)
    parser.add_argument("--sizes", type=int, nargs="+", default=[])
    args = parser.parse_args()
    crisis, t17 = labelled(args.data / "ml-crisis"), labelled(args.data / "t17")
    mixed = crisis[::2] + t17[::5]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in args.sizes:
            path = pile(list(itertools.islice(parallel_worlds(mixed), size)), folder)
            print(run_command(folder / str(size), "stories", path), flush=True)
        if not args.sizes and "sort" in args.only:
            sort("mixed", mixed, folder)
            sort("Chinese", chinese(args.data / "zh-stories.jsonl.gz"), folder)
            entities = labelled(args.data / "entities")
            five = [each for each in t17 if each.topic == "haiti"][:5]
            others = [each for each in mixed if each.topic != "haiti"]
            watched = ["haiti", *sorted({each.topic for each in entities})]
            sort("small and long", others + five + entities, folder, watched)
        if not args.sizes and "query" in args.only:
            ask(mixed, folder)
            ask_for_a_person(args.data, folder)
    if not args.sizes and set(args.only) - {"sort", "query"}:
        call_the_model(args.data, args.only)


if __name__ == "__main__":
    main()
