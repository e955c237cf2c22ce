"""Corpora of any size, made from ML-Crisis, and the cost of one command on them."""

import datetime as dt
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from chronoglot.schemas.articles import Article
from chronoglot.transforms.readers.planning import read_articles

_LONG_WORD = re.compile(r"(?<= )[^\W\dA-Z_]{5,}(?= )")
_CHANGED_SHARE = 0.2


def copies(ml_crisis: Path, times: int) -> Iterator[Article]:
    """The articles, then copies that duplicate removal keeps and that share few sentences."""
    originals = [each for each in read_articles(ml_crisis) if isinstance(each, Article)]
    yield from originals
    for copy in range(1, times):
        yield from (varied(article, copy) for article in originals)


def varied(article: Article, copy: int) -> Article:
    """A fifth of the long words give way to others of the article."""
    dice, words = random.Random(f"{copy}{article.text}"), _LONG_WORD.findall(article.text)
    text = _LONG_WORD.sub(
        lambda word: dice.choice(words) if dice.random() < _CHANGED_SHARE else word[0], article.text
    )
    return replace(article, id=f"{article.id}-{copy}", text=f"{text}\n{copy}")


def row(article: Article) -> dict[str, str | dt.date | None]:
    return {name: getattr(article, name) for name in ("id", "date", "language", "topic", "text")}


def write_json_lines(path: Path, articles: Iterable[Article]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for article in articles:
            print(json.dumps(row(article), ensure_ascii=False, default=str), file=file)
    return path


@dataclass(frozen=True)
class Cost:
    elapsed: float
    cpu: float
    peak_bytes: int
    output: Path

    @property
    def report(self) -> dict:
        return json.loads((self.output / "run.json").read_text())

    @property
    def timelines(self) -> dict[Path, bytes]:
        paths = self.output.glob("*/*/timeline.json")
        return {path.relative_to(self.output): path.read_bytes() for path in paths}

    def __str__(self) -> str:
        counts = self.report["counts"]
        return (
            f"{counts['used']:,} articles ({counts['reused']:,} reused), {self.elapsed:.1f} s, "
            f"{self.cpu:.1f} CPU s, {self.peak_bytes / 1e9:.2f} GB"
        )


def measure(articles: Path, output: Path, *flags: object, code: Path | None = None) -> Cost:
    flags = ("--target=en", "--translator=apertium", "--device=cpu", *flags)
    return run_command(output, "timeline", articles, *flags, code=code)


def release(commit: str, folder: Path) -> Path:
    """A folder from which Python imports Chronoglot as it was at `commit`."""
    (package := folder / commit / "chronoglot").mkdir(parents=True)
    archive = ["git", "archive", commit, "pipelines", "transforms", "model", "schemas"]
    packed = subprocess.check_output(archive, cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x"], input=packed, cwd=package, check=True)
    return package.parent


def run_command(output: Path, *words: object, code: Path | None = None) -> Cost:
    """Memory is the largest sum over all its processes. `code` is what `release` gave."""
    environment = os.environ | ({"PYTHONPATH": str(code)} if code else {})
    command = [sys.executable, "-m", "chronoglot.pipelines", *words, "--output", output]
    start, before, peak = time.perf_counter(), _children_cpu(), 0
    running = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment)
    while running.poll() is None:
        peak = max(peak, _resident_bytes(running))
        time.sleep(0.1)
    if running.returncode:
        raise SystemExit(running.returncode)
    return Cost(time.perf_counter() - start, _children_cpu() - before, peak, output)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _resident_bytes(root: psutil.Process) -> int:
    try:
        return sum(each.memory_info().rss for each in (root, *root.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0
