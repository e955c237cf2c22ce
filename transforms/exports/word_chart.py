"""The coverage chart in Word. Its bars are pictures, and its words are the document's own text."""

import io
from collections.abc import Iterable, Sequence

from chronoglot.schemas.timelines import Timeline
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.chart import BAR_HEIGHT, Chart, plan_chart
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.word_document import Run, WordDocument

_WIDTH, _ROW, _DOT, _THINNEST_BAR = 1620, 64, 9, 3
_INK, _GAP, _RULE, _OTHERS = "#1f2328", "#a4470a", "#c9c6be", "#8b9098"
# As on the page.
_COLOURS = ("#3d4754", "#3579b8", "#2f8f72", "#8c62b8", "#c0567e", "#85852a", "#2a93a6")

_Box = tuple[float, float, float, float]


def add_chart(report: WordDocument, timeline: Timeline, wording: Wording) -> None:
    if not (chart := plan_chart(timeline, wording)):
        return
    report.add("Heading1", wording.say("chart"))
    report.add_picture(_days(chart, timeline), wording.say("chosen"))
    for row, colour in zip(chart.rows, _COLOURS, strict=False):
        name = wording.name(row.language) if row.language else wording.say("other_languages")
        label = f"{name[:1].upper()}{name[1:]} · {wording.say('articles', row.articles)}"
        report.add("Label", label, keep=True)
        if row.spans:
            report.add_picture(_bars(chart, row.spans, colour if row.language else _OTHERS), label)
    ticks = [run for _, label in chart.ticks for run in (Run.TAB, Run(label))]
    report.add("Label", *ticks, tabs=[chart.share(day) for day, _ in chart.ticks], keep=True)
    legend = [
        f"{'●' if chart.lanes else '|'} {wording.say('chosen')}",
        f"○ {wording.say('unreported')}" * bool(chart.lanes and facts.unreported_days(timeline)),
        wording.say("peak", articles=wording.say("articles", chart.peak)),
        wording.say("left_off", articles=wording.say("articles", chart.left_off))
        * bool(chart.left_off),
    ]
    report.add("Label", " · ".join(filter(None, legend)))


def _bars(chart: Chart, spans: Iterable[tuple[int, int, int]], colour: str) -> bytes:
    step, scale = _WIDTH / chart.days, (_ROW - 2) / BAR_HEIGHT
    half = max(_THINNEST_BAR, 0.7 * step) / 2
    ticks = (chart.share(day) * _WIDTH for day, _ in chart.ticks)
    shapes = [((x, 0.0, x, float(_ROW)), _RULE) for x in ticks]
    shapes.append(((0, _ROW - 2, _WIDTH, _ROW), _RULE))
    for day, top, bottom in spans:
        x = (day + 0.5) * step
        shapes.append(((x - half, top * scale, x + half, bottom * scale), colour))
    return _picture(chart, _ROW, shapes, ())


def _days(chart: Chart, timeline: Timeline) -> bytes:
    """A dot for each entry, or a stroke where they crowd."""
    height = 2 * (_DOT + 1) * (max(chart.lanes, default=0) + 1) + 2
    strokes, dots = [], []
    for place, entry in enumerate(timeline.entries):
        x, is_missed = chart.share(entry.date) * _WIDTH, facts.is_unreported(entry, timeline)
        if chart.lanes:
            y = height - (_DOT + 1) * (2 * chart.lanes[place] + 1)
            dots.append(((x - _DOT, y - _DOT, x + _DOT, y + _DOT), is_missed))
        else:
            strokes.append(((x - 1, 0.0, x + 1, float(height)), _INK))
    return _picture(chart, height, strokes, dots)


def _picture(
    chart: Chart, height: int, boxes: Sequence[tuple[_Box, str]], dots: Sequence[tuple[_Box, bool]]
) -> bytes:
    from PIL import Image, ImageDraw, ImageOps

    image = Image.new("P", (_WIDTH, height), (255, 255, 255))
    canvas = ImageDraw.Draw(image)
    for box, colour in boxes:
        canvas.rectangle(box, colour)
    for box, is_hollow in dots:
        canvas.ellipse(box, None if is_hollow else _INK, _GAP if is_hollow else _INK, 3)
    (ImageOps.mirror(image) if chart.is_mirrored else image).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
