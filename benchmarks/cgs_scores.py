"""ROUGE-L of several systems on the same articles, with paired 95% intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from chronoglot.model.metrics.summaries.scoring import SummaryScorer
from chronoglot.schemas.summaries import Pair


def report(
    written: Mapping[str, Sequence[str]], pairs: Sequence[Pair], against: Sequence[str]
) -> None:
    scorer, references = SummaryScorer("en"), [each.summary for each in pairs]
    scores = {
        name: 100 * np.array([row["rougeL"] for row in scorer.score(summaries, references)])
        for name, summaries in written.items()
    }
    for name, own in scores.items():
        others = [each for each in against if each in scores and each != name]
        gains = "".join(f"; {_interval(own - scores[each], '+')} on {each}" for each in others)
        words = np.mean([len(each.split()) for each in written[name]])
        print(f"{name}: {_interval(own)}, {words:.0f} words{gains}", flush=True)


def _interval(values: NDArray[np.float64], sign: str = "") -> str:
    return f"{values.mean():{sign}.1f} ± {1.96 * values.std(ddof=1) / len(values) ** 0.5:.1f}"
