"""The report's Markdown tables."""

import itertools
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from babel import Locale

from chronoglot.model.metrics.significance import randomization_test
from chronoglot.model.metrics.timelines import average_scores
from chronoglot.schemas.scores import Result

Key = TypeVar("Key", bound=Hashable)
Keys = tuple[str, ...]

COLUMNS: dict[str, Keys] = {
    "Date F1": ("date",),
    "Concat R1": ("concat", "rouge1"),
    "Concat R2": ("concat", "rouge2"),
    "Agreement R1": ("agreement", "rouge1"),
    "Agreement R2": ("agreement", "rouge2"),
    "AR-1": ("align+m:1", "rouge1"),
    "AR-2": ("align+m:1", "rouge2"),
}
ALIGNMENT = ("AR-1", "AR-2")
_SUBSET_COLUMNS = ("Date F1", "Concat R2", "Agreement R2", "AR-2")
_SIGNIFICANCE = 0.05
_NONE = "–"


def grouped(results: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return groups


def system(result: Result) -> Keys:
    return result.method, result.summarizer, result.ranker


def mean_f1(results: Sequence[Result], keys: Keys) -> float | None:
    """The protocol's average of the scores under `keys`, or None if no result has them."""
    found: list[Any] = [result.scores for result in results]
    for key in keys:
        found = [scores[key] for scores in found if scores.get(key)]
    return average_scores(found)["f1"] if found else None


def comparable(results: Sequence[Result]) -> list[Result]:
    """The results under the settings that all methods ran with, as the paper compares them.

    A method that shares no summarizer and ranker with another keeps all its results.
    """
    by_method = grouped(results, lambda result: result.method)
    settings = {method: {system(each)[1:] for each in own} for method, own in by_method.items()}
    pairs = itertools.permutations(settings, 2)
    sharing = {first for first, second in pairs if settings[first] & settings[second]}
    common = set.intersection(*(settings[method] for method in sharing)) if sharing else set()
    return [
        result
        for result in results
        if not common or result.method not in sharing or system(result)[1:] in common
    ]


def language_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))


def as_text(text: str) -> str:
    """`text` on one line, with Markdown and HTML switched off."""
    return re.sub(r"[\\`*_\[\]<>|&#]", r"\\\g<0>", " ".join(text.split()))


def scores_table(results: Sequence[Result]) -> str:
    """One target's systems, as in the paper's Tables III to VI."""
    systems = grouped(results, system)
    means = [[mean_f1(own, keys) for keys in COLUMNS.values()] for own in systems.values()]
    best = [_number(max(value or 0 for value in column)) for column in zip(*means, strict=True)]
    rows = [
        [
            *map(as_text, labels),
            str(len(own)),
            *(_bold(cell, cell == top) for cell, top in zip(map(_number, row), best, strict=True)),
        ]
        for (labels, own), row in zip(systems.items(), means, strict=True)
    ]
    return _table(["Method", "Summarizer", "Ranker"], ["Timelines", *COLUMNS], rows)


def terminal_table(results: Sequence[Result]) -> str:
    lines = [f"{'target':8}{'method':16}{'summarizer':15}{'ranker':12}Date F1  AR-1   AR-2"]
    rows = grouped(results, lambda result: (result.target, *system(result)))
    for (target, method, summarizer, ranker), own in sorted(rows.items()):
        date, first, second = (mean_f1(own, COLUMNS[name]) for name in ("Date F1", *ALIGNMENT))
        figures = f"{date:.3f}    {first:.3f}  {second:.3f}"
        lines.append(f"{target:8}{method:15} {summarizer:15}{ranker:12}{figures}")
    return "\n".join(lines)


def subsets_table(results: Sequence[Result]) -> str:
    """Each target's ECL and FCL for each method at its best, as in the paper's Table VII."""
    columns = list(itertools.product(_SUBSET_COLUMNS, ("ecl", "fcl")))
    rows = [
        [
            *map(as_text, (language_name(target), *system(best[0]))),
            *(_number(mean_f1(best, (subset, *COLUMNS[name]))) for name, subset in columns),
        ]
        for target, own in grouped(results, lambda result: result.target).items()
        for best in best_of_each_method(own)
    ]
    numbers = [f"{name} {subset.upper()}" for name, subset in columns]
    return _table(["Target", "Method", "Summarizer", "Ranker"], numbers, rows)


def best_of_each_method(results: Sequence[Result]) -> list[list[Result]]:
    """The results of each method's best row by AR-1, best first."""
    rows = sorted(
        grouped(results, system).values(), key=lambda own: -(mean_f1(own, COLUMNS["AR-1"]) or 0)
    )
    best: dict[str, list[Result]] = {}
    for row in rows:
        best.setdefault(row[0].method, row)
    return list(best.values())


def winners_table(results: Sequence[Result]) -> str:
    """For each target, the best row, and its lead over the best row of any other method."""
    rows = []
    for target, own in grouped(results, lambda result: result.target).items():
        best = best_of_each_method(own)[:2]
        scores = [mean_f1(each, COLUMNS["AR-1"]) or 0 for each in best]
        names = [f"{each[0].method} ({each[0].summarizer}, {each[0].ranker})" for each in best]
        lead = f"{scores[0] - scores[1]:+.4f}" if len(best) > 1 else _NONE
        labels = [language_name(target), *names, _NONE][:3]
        rows.append([*map(as_text, labels), *[*map(_number, scores), _NONE][:2], lead])
    return _table(["Target", "Best", "Next method"], ["AR-1", "AR-1 of the next", "Lead"], rows)


def significance_table(results: Sequence[Result]) -> str:
    """Each two methods of one target. Empty if there is nothing to compare."""
    rows = []
    methods = grouped(comparable(results), lambda result: result.method)
    for (first, ones), (second, others) in itertools.combinations(methods.items(), 2):
        if pairs := _paired(ones, others):
            cells = [cell for name in ALIGNMENT for cell in _test(pairs, COLUMNS[name])]
            used = sorted({each.summarizer for pair in pairs for side in pair for each in side})
            labels = map(as_text, (first, second, ", ".join(used)))
            rows.append([*labels, str(len(pairs)), *cells])
    numbers = ["Pairs", *(title for name in ALIGNMENT for title in (f"{name}, A − B", "p"))]
    return _table(["Method A", "Method B", "Averaged over"], numbers, rows) if rows else ""


_Pairs = list[tuple[list[Result], list[Result]]]


def _paired(ones: Sequence[Result], others: Sequence[Result]) -> _Pairs:
    """Pairs by reference and settings, or by reference alone if they share no settings."""

    def by(key: Callable[[Result], Keys]) -> _Pairs:
        left, right = grouped(ones, key), grouped(others, key)
        return [(left[shared], right[shared]) for shared in left if shared in right]

    by_settings = by(lambda each: (each.topic, each.reference, each.summarizer, each.ranker))
    return by_settings or by(lambda each: (each.topic, each.reference))


def _test(pairs: _Pairs, keys: Keys) -> tuple[str, str]:
    values = [(mean_f1(ones, keys), mean_f1(others, keys)) for ones, others in pairs]
    known = [(one, other) for one, other in values if one is not None and other is not None]
    if not known:
        return _NONE, _NONE
    first, second = zip(*known, strict=True)
    p = randomization_test(first, second)
    difference = statistics.fmean(first) - statistics.fmean(second)
    return f"{difference:+.4f}", _bold(f"{p:.4f}" if p >= 1e-4 else "< 0.0001", p < _SIGNIFICANCE)


def _number(value: float | None) -> str:
    return _NONE if value is None else f"{value:.4f}"


def _bold(cell: str, wanted: bool) -> str:
    return f"**{cell}**" if wanted else cell


def _table(labels: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[*labels, *numbers], ["---"] * len(labels) + ["---:"] * len(numbers), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
