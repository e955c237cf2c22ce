"""Whether a text says what its source does."""

from chronoglot.model.faithfulness.checker import check
from chronoglot.model.faithfulness.claims import Claim, Passage, Verdict

__all__ = ["Claim", "Passage", "Verdict", "check"]
