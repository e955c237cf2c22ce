"""From texts to what a model reads. Training and inference both come through here."""

import hashlib
from collections.abc import Sequence

from chronoglot.model.clues.articles import extract_clues
from chronoglot.model.summarizers.articles import best_part
from chronoglot.schemas.checkpoints import PLAIN_CLUES, Manifest
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.summaries import ArticleClues, ArticleText, Pair

_VALIDATION_SHARE = 0.05
_MOST_VALIDATION_PAIRS = 3000


def clues_for_model(article: ArticleText, manifest: Manifest) -> ArticleClues:
    """Cuts the article down to as many sentences as the model reads, then finds their clues.

    A model that learned from short passages thereby meets a short passage.
    """
    shape = manifest.architecture
    if article.language != manifest.source_language:
        return extract_clues(article, PLAIN_CLUES)
    return extract_clues(
        best_part(article, shape.max_sentences), manifest.clue_extractor, shape.clues
    )


def hold_out(
    pairs: Sequence[Pair], share: float = _VALIDATION_SHARE
) -> tuple[list[Pair], list[Pair]]:
    """The pairs to keep, and those of about `share` of the articles, whatever their order."""
    articles: dict[bytes, list[Pair]] = {}
    for pair in pairs:
        key = hashlib.sha256((pair.article_id or pair.text).encode()).digest()
        articles.setdefault(key, []).append(pair)
    if len(articles) < 2:
        raise InputError(
            "The pairs come from one article, so none can be held out. "
            "Add more, or name a file with --validation."
        )
    kept: list[Pair] = []
    held: list[Pair] = []
    for place, key in enumerate(sorted(articles)):
        is_held = place < share * len(articles) and len(held) < _MOST_VALIDATION_PAIRS
        (held if is_held else kept).extend(articles[key])
    return kept, held
