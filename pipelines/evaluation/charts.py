"""The report's figures."""

import io
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch

Grid = Mapping[str, Mapping[str, float]]
"""Values by row, then column. A cell may be missing."""

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
_STYLES: list[dict[str, Any]] = [
    {"facecolor": colour, "hatch": hatch} for hatch in ("", "//", "..") for colour in _COLOURS
]


def draw_heatmap(percentages: Grid, title: str) -> bytes:
    """Target languages down, added languages across."""
    rows, columns = list(percentages), sorted(set[str]().union(*percentages.values()))
    values = [[percentages[row].get(column, float("nan")) for column in columns] for row in rows]
    highest = max(1, *(value for row in percentages.values() for value in row.values()))

    figure = Figure((3 + 0.9 * len(columns), 1.4 + 0.7 * len(rows)), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(values, cmap="Blues", vmin=0, vmax=highest, aspect="auto")
    for y, row in enumerate(rows):
        for column, value in percentages[row].items():
            colour = "white" if value > 0.6 * highest else "black"
            axes.text(columns.index(column), y, f"{value:.1f}", ha="center", va="center", c=colour)
    axes.set_xticks(range(len(columns)), columns, parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set(xlabel="Added language", ylabel="Target language", title=title)
    figure.colorbar(image, label="%")
    return _png(figure)


def draw_bars(panels: Mapping[str, Grid], methods: Sequence[str], title: str) -> bytes:
    """A panel per measure, a group per target language, and a bar per method."""
    styles = dict(zip(methods, itertools.cycle(_STYLES)))
    drawn = {method for grid in panels.values() for row in grid.values() for method in row}
    shown = [method for method in methods if method in drawn]
    width = 0.84 / len(shown)

    figure = Figure((9, 0.9 + 2.4 * len(panels)), layout="constrained")
    for place, (measure, grid) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(len(panels), 1, place)
        for x, row in enumerate(grid.values()):
            for method, value in row.items():
                offset = (shown.index(method) - (len(shown) - 1) / 2) * width
                bar = axes.bar(x + offset, value, width * 0.92, **styles[method])
                axes.bar_label(bar, fmt="%.4f", fontsize=7, rotation=90, padding=2)
        axes.set_xticks(range(len(grid)), list(grid), parse_math=False)
        axes.margins(y=0.25)
        axes.set_ylim(bottom=0)
        axes.set_ylabel(f"{measure} F1")
        axes.spines[["top", "right"]].set_visible(False)
    handles = [Patch(**styles[method]) for method in shown]
    legend = figure.legend(handles, shown, loc="outside lower center", ncols=6, frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    figure.suptitle(title)
    return _png(figure)


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    return picture.getvalue()
