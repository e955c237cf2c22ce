"""Whether a text says what its source does."""

from chronoglot.model.faithfulness.checker import check
from chronoglot.model.faithfulness.claims import Claim, Verdict

__all__ = ["Claim", "Verdict", "check"]
