"""Fits fusion's coefficients, and scores it with each story left out of the fit in turn.

    python benchmarks/fusion.py DATA --store DIR [--ablate] [--write model/events/data/weights.toml]

DATA holds ml-crisis/, t17/ and entities/. The stages' own functions run here without Beam, so
that each fold can have its coefficients. The store keeps embeddings and translations.
"""

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from fusion_fitting import fit
from fusion_trials import Trial, load_trials
from mean_scores import average_scores

from chronoglot.model.events.weights import Weights
from chronoglot.pipelines.evaluation.datasets import load_dataset
from chronoglot.schemas.scores import Scores

# Timeline17 and ML-Crisis cover three of the same stories, which must be left out together.
SAME_STORY = {"egyptianprotest": "egypt", "libyawar": "libya", "syriancrisis": "syria"}

JUDGED = (
    "event",
    "major",
    "turning",
    "alone",
    "timely",
    "clean",
    "sound",
    "key",
    "told",
    "breaking",
)
ABLATIONS = {
    "the judge's say in votes and merit": JUDGED,
    "later recall": ("recalled", "remembered", "listed"),
    "breadth of coverage": ("languages", "carried", "support"),
}
LANDMARK_REFERENCES = 3


def story(trial: Trial) -> str:
    return SAME_STORY.get(trial.task.topic, trial.task.topic)


def without(weights: Weights, dropped: Sequence[str]) -> Weights:
    tables = {
        table: {name: value for name, value in values.items() if name not in dropped}
        for table, values in asdict(weights).items()
    }
    return replace(Weights(**tables), keeping=weights.keeping)


def report(label: str, trials: Sequence[Trial], weights_for: Callable[[Trial], Weights]) -> None:
    groups: dict[str, list[Scores]] = defaultdict(list)
    for trial in trials:
        groups[trial.group].append(trial.score(weights_for(trial)))
    rows = {}
    for group, scores in groups.items():
        mean = average_scores(scores)
        aligned = mean["align+m:1"]
        rows[group] = [mean["date"]["f1"], aligned["rouge1"]["f1"], aligned["rouge2"]["f1"]]
    languages = [rows[code] for code in ("es", "fr", "it")]
    rows = {"ML-Crisis": list(map(statistics.fmean, zip(*languages, strict=True))), **rows}
    cells = (f"{group} {' / '.join(f'{x:.3f}' for x in row)}" for group, row in rows.items())
    print(f"{label}: {' | '.join(cells)}".replace(" 0.", " ."), flush=True)


def report_turning_points(
    data: Path, trials: Sequence[Trial], weights_for: Callable[[Trial], Weights]
) -> None:
    """Days that at least three of a crisis's four references have, with no length and no window.

    Where turning-points.jsonl says what happened on them, a line must also tell that.
    """
    tasks, total = load_dataset(data / "ml-crisis"), Counter[str]()
    rows = map(json.loads, (data / "turning-points.jsonl").read_text("utf-8").splitlines())
    tells = {(row["topic"], row["date"]): row["tells"] for row in rows}
    for trial in (each for each in trials if each.group == "es"):
        topic = trial.task.topic
        votes = Counter(day for task in tasks if task.topic == topic for day in task.reference)
        landmarks = {day for day, n in votes.items() if n >= LANDMARK_REFERENCES}
        lines = trial.own_lines(weights_for(trial))
        labelled = {day: each for day in landmarks if (each := tells.get((topic, str(day))))}
        told = [
            day
            for day, patterns in labelled.items()
            if any(all(re.search(p, line, re.I) for p in patterns) for line in lines.get(day, []))
        ]
        row = {"landmarks": landmarks, "found": landmarks & lines.keys(), "days": lines}
        row |= {"labelled": labelled, "told": told}
        total.update(counts := {name: len(each) for name, each in row.items()})
        print(topic, counts)
    print("all", dict(total), flush=True)


def write_weights(weights: Weights, path: Path) -> None:
    lines = ["# Written by benchmarks/fusion.py. docs/methods.md explains each name."]
    for table, values in asdict(weights).items():
        lines += ["", f"[{table}]", *(f"{name} = {value:.3f}" for name, value in values.items())]
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", required=True)
    parser.add_argument("--ablate", action="store_true", help="also drop one part at a time")
    parser.add_argument("--write", type=Path, help="save the coefficients fitted on all stories")
    args = parser.parse_args()

    trials = load_trials(args.data, args.store)
    examples = [(story(trial), trial.examples()) for trial in trials]
    folds = {
        held_out: fit([each for name, each in examples if name != held_out])
        for held_out in {name for name, _ in examples}
    }
    report("fusion", trials, lambda trial: folds[story(trial)])
    report_turning_points(args.data, trials, lambda trial: folds[story(trial)])
    for label, dropped in ABLATIONS.items() if args.ablate else ():
        ablated = {name: without(weights, dropped) for name, weights in folds.items()}
        report(f"without {label}", trials, lambda trial, by=ablated: by[story(trial)])
    if args.write:
        write_weights(fit([each for _, each in examples]), args.write)


if __name__ == "__main__":
    main()
