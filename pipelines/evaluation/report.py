"""The report of an evaluation: the tables and figures of Cagliero et al. (2021)."""

import datetime as dt
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from chronoglot.model.metrics.enrichment import date_enrichment
from chronoglot.model.metrics.timelines import merge_signatures
from chronoglot.model.translation.languages import english_name
from chronoglot.pipelines.evaluation import report_tables as tables
from chronoglot.pipelines.evaluation.charts import Grid, draw_bars, draw_heatmap
from chronoglot.pipelines.evaluation.datasets import Task
from chronoglot.pipelines.evaluation.report_tables import as_text, grouped
from chronoglot.pipelines.evaluation.results import results_parquet
from chronoglot.pipelines.evaluation.survey import PublicationDay
from chronoglot.schemas.files import Folder
from chronoglot.schemas.scores import Result

_PAPER_ORDER = ("single", "early", "mid", "late-translate", "late-skip")


def write_report(
    results: Iterable[Result],
    tasks: Sequence[Task],
    days: Sequence[PublicationDay],
    folder: Folder,
    notes: Iterable[str],
    data_set: str,
) -> None:
    """Writes results.parquet, and report.md with its pictures and with `notes` at its top."""
    ordered = sorted(results, key=_order)
    folder.write("results.parquet", results_parquet(ordered))
    blocks = [
        f"# Evaluation on {as_text(data_set)}",
        *_opening(ordered),
        *map(as_text, notes),
        f"Signature: {as_text(merge_signatures(each.scores['signature'] for each in ordered))}",
        *_scores(ordered),
        *_significance(ordered),
    ]
    if len({task.target for task in tasks} | {day.coverage.language for day in days}) > 1:
        blocks += [*_enrichment(tasks, days, folder), *_subsets(ordered, folder)]
    folder.write("report.md", ("\n\n".join(blocks) + "\n").encode())


def _opening(results: Sequence[Result]) -> Iterator[str]:
    topics = sorted({result.topic for result in results})
    references = len({(each.topic, each.target, each.reference) for each in results})
    yield (
        f"Topics: {as_text(', '.join(topics))}. Reference timelines: {references}. The methods, "
        'tables and figures are those of Cagliero, La Quatra, Garza and Baralis, "Cross-lingual '
        "timeline summarization\" (2021). `fusion` is Chronoglot's own."
    )
    yield (
        "The best rows by AR-1, where those equal to four decimals tie. "
        "AR-1 and AR-2 are ROUGE-1 and ROUGE-2 under align+m:1."
    )
    yield tables.winners_table(results)


def _order(result: Result) -> tuple[object, ...]:
    target = english_name(result.target)
    return target, _method_order(result.method), tables.system(result), result.labels


def _method_order(method: str) -> tuple[int, str]:
    return (*_PAPER_ORDER, method).index(method), method


def _by_target(results: Iterable[Result]) -> dict[str, list[Result]]:
    return grouped(results, lambda result: english_name(result.target))


def _scores(results: Sequence[Result]) -> Iterator[str]:
    yield "## Scores (Tables III to VI)"
    yield (
        "Each figure is the F1 of the mean precision and the mean recall over reference timelines. "
        "The best of each column is bold. `results.parquet` has every "
        "timeline's scores."
    )
    for target, own in _by_target(results).items():
        yield f"### Target: {as_text(target)}"
        yield tables.scores_table(own)


def _significance(results: Sequence[Result]) -> Iterator[str]:
    tests = {target: tables.significance_table(own) for target, own in _by_target(results).items()}
    if not any(tests.values()):
        return
    yield "## Significance"
    yield (
        "Two-sided paired approximate randomization test on F1, exact up to 16 pairs. A p under "
        "0.05 is bold. As in the paper, methods are compared on the summarizers that all of them "
        "ran with, so a difference here is their mean, and not the gap between two best rows. "
        "A pair is one reference timeline under one summarizer. Pairs that share a "
        "reference are not independent, so these p are optimistic, and they are not corrected for "
        "the number of tests. Methods with no summarizer in common have one pair per reference; "
        "fewer than six pairs cannot reach 0.05."
    )
    for target, table in tests.items():
        if table:
            yield f"### Target: {as_text(target)}"
            yield table


def _enrichment(
    tasks: Sequence[Task], days: Sequence[PublicationDay], folder: Folder
) -> Iterator[str]:
    if not (plain := _enrichment_grid(tasks, days, weighted=False)):
        return
    weighted = _enrichment_grid(tasks, days, weighted=True)
    yield "## Date enrichment (Figures 2 and 3)"
    yield (
        "The share of reference days on which the added language published and the target language "
        "did not, averaged over reference timelines. Weighted, it is the share that those days' "
        "sentences have among them and the target language's sentences on reference days."
    )
    for title, name, grid in (
        ("Date enrichment", "enrichment.png", plain),
        ("Date enrichment, weighted by sentences", "enrichment-weighted.png", weighted),
    ):
        folder.write(name, draw_heatmap(grid, title))
        yield f"![{title}]({name})"


def _enrichment_grid(
    tasks: Sequence[Task], days: Sequence[PublicationDay], *, weighted: bool
) -> Grid:
    sentences: defaultdict[tuple[str, str], dict[dt.date, int]] = defaultdict(dict)
    for day in days:
        sentences[day.topic, day.coverage.language][day.coverage.date] = day.sentences
    languages = {language for _, language in sentences}
    shares: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task in tasks:
        for added in sorted(languages - {task.target}):
            own, other = sentences[task.topic, task.target], sentences[task.topic, added]
            share = date_enrichment(task.reference, own, other, weighted=weighted)
            shares[english_name(task.target)][english_name(added)].append(100 * share)
    return {
        target: {added: statistics.fmean(values) for added, values in shares[target].items()}
        for target in sorted(shares)
    }


def _subsets(results: Sequence[Result], folder: Folder) -> Iterator[str]:
    if not any(result.scores.get(subset) for result in results for subset in ("ecl", "fcl")):
        return
    settings = tables.shared_settings(results)
    shared = tables.summarizer_list(each for each in results if tables.system(each)[1:] in settings)
    yield "## ECL-Rouge and FCL-Rouge (Table VII, Figures 4 and 5)"
    yield (
        "FCL keeps the days on which the target language published, and ECL those on which only "
        "other languages did. A reference with no such day is left out of the mean; a dash means "
        "that all were. The table has each method's best row, and any that tie with it. The charts "
        "average the summarizers that the methods share, or all its own for a method that shares "
        f"none. Shared: {as_text(shared) or 'none'}."
    )
    yield tables.subsets_table(results)

    methods = sorted({result.method for result in results}, key=_method_order)
    for subset in ("fcl", "ecl"):
        panels = {
            name: grid
            for name in tables.ALIGNMENT
            if (grid := _subset_grid(results, (subset, *tables.COLUMNS[name])))
        }
        if panels:
            folder.write(f"{subset}.png", draw_bars(panels, methods, f"{subset.upper()}-Rouge"))
            yield f"![{subset.upper()}-Rouge by target and method]({subset}.png)"


def _subset_grid(results: Sequence[Result], keys: tuple[str, ...]) -> Grid:
    grid: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for target, own in _by_target(results).items():
        for method, cells in grouped(tables.comparable(own), lambda each: each.method).items():
            if (f1 := tables.mean_f1(cells, keys)) is not None:
                grid[target][method] = f1
    return grid
