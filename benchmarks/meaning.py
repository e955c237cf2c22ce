"""How many false translations the check catches, and how many true ones it trusts.

python benchmarks/meaning.py [CASES]

CASES is JSON Lines with `kind`, `language`, `original`, and a `good` and a `bad` translation into
English. Without it, the cases are those that the check's limits were set on: the templates that
tuning leaves out, and the free translations beside them.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from meaning_pairs import Case, held_out_cases, read_free_translations

from chronoglot.model.faithfulness import Claim, check
from chronoglot.model.faithfulness.entailment_model import (
    load_entailment_model,
    resolve_entailment_model,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="?")
    parser.add_argument("--show", action="store_true", help="print every wrong verdict")
    args = parser.parse_args()

    model = load_entailment_model(resolve_entailment_model())

    def is_warned(language: str, original: str, english: str, is_false: bool) -> bool:
        [verdict] = check([Claim.of_translation(original, english, language, "en")], model)
        if args.show and bool(verdict.warning) != is_false:
            print(f"{verdict.warning or 'Missed'}\n    {original}\n    {english}")
        return bool(verdict.warning)

    if args.cases:
        cases = [Case(**json.loads(line)) for line in args.cases.read_bytes().splitlines()]
    else:
        cases = list(held_out_cases())
        free = read_free_translations()
        flagged = [is_warned(language, text, english, False) for language, text, english in free]
        print(f"free translations: {fmean(flagged):.0%} of {len(free)} flagged")

    started, results = time.process_time(), defaultdict(list)
    for case in cases:
        is_caught = is_warned(case.language, case.original, case.bad, True)
        is_trusted = not is_warned(case.language, case.original, case.good, False)
        for kind in (case.kind, "all"):
            results[kind].append((is_caught, is_trusted))
    print("kind            cases  caught  trusted")
    for kind, rows in sorted(results.items()):
        caught, trusted = map(fmean, zip(*rows, strict=True))
        print(f"{kind:15} {len(rows):5} {caught:7.0%} {trusted:8.0%}")
    print(f"{(time.process_time() - started) / (2 * len(cases)):.3f} CPU seconds a line")


if __name__ == "__main__":
    main()
