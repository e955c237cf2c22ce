"""The protocol's average of whole sets of scores, which fusion.py prints."""

from collections.abc import Sequence

from chronoglot.model.metrics.timelines import average_ratios, merge_signatures
from chronoglot.schemas.scores import Scores


def average_scores(scores: Sequence[Scores]) -> Scores:
    """A None is left out."""
    if "precision" in scores[0]:
        return average_ratios(scores)
    mean: Scores = {}
    for key in scores[0]:
        parts = [each[key] for each in scores if each.get(key) is not None]
        if key == "signature":
            mean[key] = f"{merge_signatures(parts)}|timelines:{len(scores)}"
        else:
            mean[key] = average_scores(parts) if parts else None
    return mean
