import pytest

from chronoglot.pipelines.evaluation import report_tables as tables
from chronoglot.schemas.scores import Result


def row(method, summarizer, *values):
    """A result for each value, which is the precision and the recall of its AR-1 and AR-2."""
    return [
        Result(
            topic="dam",
            reference=str(number),
            target="es",
            method=method,
            summarizer=summarizer,
            ranker=summarizer and "r",
            scores={
                "align+m:1": {key: {"precision": x, "recall": x} for key in ("rouge1", "rouge2")}
            },
        )
        for number, x in enumerate(values)
    ]


def body(table):
    return [line.strip("| ") for line in table.splitlines()[2:]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("a", "x", 0.5)], "a (x, r) | – | 0.5000 | – | –"),
        (
            [("a", "x", 0.2), ("b", "x", 0.5), ("b", "y", 0.4)],
            "b (x, r) | a (x, r) | 0.5000 | 0.2000 | +0.3000",
        ),
        ([("a", "x", 0), ("b", "x", 0)], "Tie: a (x, r); b (x, r) | – | 0.0000 | – | –"),
        (
            [("a", "x", 0.50001), ("b", "x", 0.50004), ("c", "x", 0.1)],
            "Tie: a (x, r); b (x, r) | c (x, r) | 0.5000 | 0.1000 | +0.4000",
        ),
        (
            [("a", "x", 0.5), ("a", "y", 0.5), ("b", "x", 0.3), ("c", "x", 0.3)],
            "Tie: a (x, r); a (y, r) | Tie: b (x, r); c (x, r) | 0.5000 | 0.3000 | +0.2000",
        ),
        (
            [("a", "x", 0.12344), ("b", "x", 0.12346)],
            "b (x, r) | a (x, r) | 0.1235 | 0.1234 | +0.0001",
        ),
    ],
)
def test_winners_and_ties(rows, expected):
    results = [result for each in rows for result in row(*each)]
    assert body(tables.winners_table(results)) == [f"Spanish | {expected}"]


def test_the_ecl_table_has_every_row_that_ties_for_a_methods_best():
    results = [*row("a", "x", 0.5), *row("a", "y", 0.2), *row("a", "z", 0.5)]
    assert [line.split(" | ")[2] for line in body(tables.subsets_table(results))] == ["x", "z"]


@pytest.mark.parametrize(
    ("other", "shown"), [(0.50004, "0.0000"), (0.49996, "0.0000"), (0.50006, "-0.0001")]
)
def test_a_difference_that_rounds_to_zero_has_no_sign(other, shown):
    table = tables.significance_table([*row("a", "x", 0.5), *row("b", "x", other)])
    assert body(table) == [f"a | b | x | 1 | {shown} | 1.0000 | {shown} | 1.0000"]


def test_methods_with_no_common_summarizer_each_list_their_own():
    results = [*row("a", "x", 0.2), *row("a", "y", 0.4), *row("b", "z", 0.1)]
    [line] = body(tables.significance_table(results))
    assert line.startswith("a | b | x, y against z | 1 | +0.2000 |")


def test_outside_systems_do_not_change_which_summarizers_methods_are_compared_on():
    methods = [*row("a", "x", 0.5), *row("a", "y", 0.1), *row("b", "x", 0.2)]
    results = [*methods, *row("c", "", 0.1), *row("d", "", 0.4)]
    lines = body(tables.significance_table(results))
    assert lines[1].startswith("a | c | x against – | 1 | +0.4000 |")
    assert lines[-1].startswith("c | d | – | 1 | -0.3000 |")
