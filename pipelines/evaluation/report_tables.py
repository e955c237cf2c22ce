"""The report's Markdown tables."""

import itertools
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from chronoglot.model.metrics.significance import randomization_test
from chronoglot.model.metrics.timelines import average_ratios
from chronoglot.model.translation.languages import english_name
from chronoglot.schemas.scores import Result

Item = TypeVar("Item")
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


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def system(result: Result) -> Keys:
    return result.method, result.summarizer or _NONE, result.ranker or _NONE


def mean_f1(results: Sequence[Result], keys: Keys) -> float | None:
    """The protocol's average of the scores under `keys`, or None if no result has them."""
    found: list[Any] = [result.scores for result in results]
    for key in keys:
        found = [scores[key] for scores in found if scores.get(key)]
    return average_ratios(found)["f1"] if found else None


def shared_settings(results: Sequence[Result]) -> set[Keys]:
    """The summarizers and rankers that all methods ran with, but for methods that share none."""
    # Outside systems have no settings, so two of them do not share any.
    by_method = grouped((each for each in results if each.summarizer), lambda each: each.method)
    settings = [{system(each)[1:] for each in own} for own in by_method.values()]
    sharing = [first for first, second in itertools.permutations(settings, 2) if first & second]
    return set.intersection(*sharing) if sharing else set()


def comparable(results: Sequence[Result]) -> list[Result]:
    """The results under shared settings, as in the paper. A method with none keeps all its own."""
    shared = shared_settings(results)
    sharing = {each.method for each in results if system(each)[1:] in shared}
    return [each for each in results if each.method not in sharing or system(each)[1:] in shared]


def summarizer_list(results: Iterable[Result]) -> str:
    return ", ".join(sorted({each.summarizer or _NONE for each in results}))


def as_text(text: str) -> str:
    """`text` on one line, with Markdown and HTML switched off."""
    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(text.split()))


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
            *map(as_text, (english_name(target), *system(best[0]))),
            *(_number(mean_f1(best, (subset, *COLUMNS[name]))) for name, subset in columns),
        ]
        for target, own in grouped(results, lambda result: result.target).items()
        for best in best_rows(own)
    ]
    numbers = [f"{name} {subset.upper()}" for name, subset in columns]
    return _table(["Target", "Method", "Summarizer", "Ranker"], numbers, rows)


def best_rows(results: Sequence[Result]) -> list[list[Result]]:
    """Each method's best row by AR-1, with any that tie with it. The best of all come first."""
    rows = sorted(grouped(results, system).values(), key=_shown_ar1, reverse=True)
    best: dict[str, float] = {}
    for row in rows:
        best.setdefault(row[0].method, _shown_ar1(row))
    return [row for row in rows if _shown_ar1(row) == best[row[0].method]]


def _shown_ar1(row: Sequence[Result]) -> float:
    """Rounded as in the tables, so that rows which read the same are a tie."""
    return round(mean_f1(row, COLUMNS["AR-1"]) or 0, 4)


def winners_table(results: Sequence[Result]) -> str:
    """For each target, the best rows, and their lead over the best of any other method."""
    rows = []
    for target, own in grouped(results, lambda result: result.target).items():
        (top, winners), *others = grouped(best_rows(own), _shown_ar1).items()
        second, followers = others[0] if others else (None, [])
        lead = _NONE if second is None else _difference(top - second)
        labels = map(as_text, (english_name(target), _names(winners), _names(followers)))
        rows.append([*labels, _number(top), _number(second), lead])
    return _table(["Target", "Best", "Next method"], ["AR-1", "AR-1 of the next", "Lead"], rows)


def _names(rows: Sequence[Sequence[Result]]) -> str:
    names = [
        f"{each.method} ({each.summarizer}, {each.ranker})" if each.summarizer else each.method
        for each, *_ in rows
    ]
    return f"Tie: {'; '.join(names)}" if len(names) > 1 else "".join(names) or _NONE


def significance_table(results: Sequence[Result]) -> str:
    """Each two methods of one target. Empty if there is nothing to compare."""
    rows = []
    methods = grouped(comparable(results), lambda result: result.method)
    for (first, ones), (second, others) in itertools.combinations(methods.items(), 2):
        if pairs := _paired(ones, others):
            cells = [cell for name in ALIGNMENT for cell in _test(pairs, COLUMNS[name])]
            sides = (summarizer_list(itertools.chain(*side)) for side in zip(*pairs, strict=True))
            labels = map(as_text, (first, second, " against ".join(dict.fromkeys(sides))))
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
    first = [mean_f1(ones, keys) or 0 for ones, _ in pairs]
    second = [mean_f1(others, keys) or 0 for _, others in pairs]
    p = randomization_test(first, second)
    difference = _difference(statistics.fmean(first) - statistics.fmean(second))
    return difference, _bold(f"{p:.4f}" if p >= 1e-4 else "< 0.0001", p < _SIGNIFICANCE)


def _number(value: float | None) -> str:
    return _NONE if value is None else f"{value:.4f}"


def _difference(value: float) -> str:
    return f"{value:+.4f}" if round(value, 4) else "0.0000"


def _bold(cell: str, wanted: bool) -> str:
    return f"**{cell}**" if wanted else cell


def _table(labels: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[*labels, *numbers], ["---"] * len(labels) + ["---:"] * len(numbers), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
