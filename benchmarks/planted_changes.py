"""How many planted changes of meaning the check catches, and how many true sentences it flags.

python benchmarks/planted_changes.py ntrex.jsonl

Each NTREX sentence is checked against its English counterpart as people wrote it, and again with
one change made to the English. The changes are made without the check's own word lists.
"""

import argparse
import itertools
import json
import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from chronoglot.model.faithfulness import Claim, check
from chronoglot.model.faithfulness.entailment_model import (
    load_entailment_model,
    resolve_entailment_model,
)

NUMBER_WORDS = ["two", "three", "four", "five", "six", "eight", "ten", "twelve", "twenty", "fifty"]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
NAMES = ["Okafor", "Lindqvist", "Peru", "Morales", "Hamburg", "Tanaka", "Kenya", "Whitaker"]
NOT_NAMES = re.compile(r"day\b|ber\b|ary\b|\b(?:March|April|May|June|July|August|The|Mrs?)\b")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*\b(?![-'’])")


def swap_in(text: str, found: re.Match[str] | None, choices: list[str], rng: random.Random) -> str:
    if found is None:
        return text
    other = rng.choice([choice for choice in choices if choice not in text])
    return text[: found.start()] + other + text[found.end() :]


def names_in(text: str) -> list[re.Match[str]]:
    return [found for found in NAME.finditer(text) if not NOT_NAMES.search(found[0])]


def number(text: str, rng: random.Random) -> str:
    if found := re.search(r"\b\d+\b", text):
        return swap_in(text, found, [str(int(found[0]) + n) for n in range(2, 9)], rng)
    return swap_in(text, re.search(rf"\b({'|'.join(NUMBER_WORDS)})\b", text), NUMBER_WORDS, rng)


def name(text: str, rng: random.Random) -> str:
    return swap_in(text, next(iter(names_in(text)), None), NAMES, rng)


def weekday(text: str, rng: random.Random) -> str:
    return swap_in(text, re.search("|".join(WEEKDAYS), text), WEEKDAYS, rng)


def negation(text: str, _: random.Random) -> str:
    if " not " in text:
        return text.replace(" not ", " ", 1)
    return re.sub(r"\b(is|are|was|were|will|would|can|could) (?=[a-z])", r"\1 not ", text, count=1)


def roles(text: str, _: random.Random) -> str:
    """Two names with three words or more between them, so that they are not items of a list."""
    for first, second in itertools.pairwise(names_in(text)):
        between = text[first.end() : second.start()]
        if len(between.split()) >= 3 and first[0] != second[0]:
            return text[: first.start()] + second[0] + between + first[0] + text[second.end() :]
    return text


CHANGES: Sequence[Callable[[str, random.Random], str]] = (number, name, weekday, negation, roles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ntrex", type=Path, help="JSON Lines, with a field per language")
    parser.add_argument("--languages", nargs="+", default=["es", "fr", "it", "de"])
    parser.add_argument("--each", type=int, default=400, help="sentences of a kind, at most")
    parser.add_argument("--rows", type=int, help="use only so many sentences, drawn at random")
    parser.add_argument("--skip", type=int, default=0, help="of that draw, pass over so many")
    args = parser.parse_args()

    rows = [json.loads(line) for line in args.ntrex.read_bytes().splitlines()]
    rng = random.Random(0)
    rng.shuffle(rows)
    rows = rows[args.skip :][: args.rows]
    model = load_entailment_model(resolve_entailment_model())
    pairs = [(row[s], row["en"], s) for row, s in zip(rows, itertools.cycle(args.languages))]

    def flagged(some: Sequence[tuple[str, str, str]]) -> list[bool]:
        claims = [Claim.of_translation(*pair, "en") for pair in some]
        return [bool(verdict.warning) for verdict in check(claims, model)]

    untouched = dict(zip(pairs, flagged(pairs), strict=True))
    print(f"untouched: {sum(untouched.values()) / len(untouched):.1%} of {len(untouched)} flagged")
    print("change    sentences  caught  flagged untouched  caught of the others")
    for change in CHANGES:
        planted = {p: new for p in pairs if (new := change(p[1], rng)) != p[1]}
        chosen = list(planted)[: args.each]
        caught = flagged([(pair[0], planted[pair], pair[2]) for pair in chosen])
        clean = [hit for pair, hit in zip(chosen, caught, strict=True) if not untouched[pair]]
        print(
            f"{change.__name__:9} {len(chosen):9} {sum(caught) / len(chosen):7.0%}"
            f" {1 - len(clean) / len(chosen):18.0%} {sum(clean) / len(clean):21.0%}"
        )


if __name__ == "__main__":
    main()
