"""Trains the judge of sentences, and scores it on sentences that it has not seen.

    python benchmarks/judge_training.py DATA --store DIR [--write]

A piece's vector is a function of the default embedder's own, which is alike across languages.
So what is learnt of a word carries over to its translations.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from judge_examples import Example, load_examples
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.stats import rankdata
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER, resolve_embedder
from chronoglot.model.judge.network import WEIGHTS, WINDOW, Verdicts
from chronoglot.model.judge.pieces import TRAITS, WORD_START, Pieces, plain
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.schemas.settings import Models
from chronoglot.transforms.cache.embeddings import load_embed

PIECES, WIDTH, FILTERS, HIDDEN = 170_000, 16, 96, 64
EPOCHS, SHORT_EPOCHS, BATCH = 20, 10, 64
# Inputs and filters are rounded to integers, in steps of one over these.
INPUT_SCALE, FILTER_SCALE = 32, 128
UNSEEN_STORIES = ("haiti", "yemen")
MOST_LABELLED = ("en", "es", "fr", "it", "zh")

Floats = NDArray[np.float32]


class Layers(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(inputs, HIDDEN), nn.Linear(HIDDEN, len(Verdicts._fields))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.out(self.hidden(inputs).relu())


class Words(nn.Module):
    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.embeddings = embeddings
        self.project = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(embeddings.shape[1], 128), nn.GELU(), nn.Linear(128, WIDTH)
        )
        self.window = nn.Conv1d(WIDTH + TRAITS, FILTERS, WINDOW)
        self.layers = Layers(2 * FILTERS + 1)

    def table(self, ids: Tensor) -> Tensor:
        limit = 127 / INPUT_SCALE
        return self.project(self.embeddings[ids]).clamp(-limit, limit) * (ids > 0)[:, None]

    def forward(self, ids: Tensor, traits: Tensor, lengths: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        vectors = self.table(distinct)[places]
        if self.training:
            vectors = vectors * (torch.rand(*ids.shape, 1) > 0.05)
        found = self.window(torch.cat([vectors, traits / INPUT_SCALE], -1).transpose(1, 2)).relu()
        found = found * (torch.arange(found.shape[2]) < lengths - 1)[:, None]
        pooled = torch.cat([found.amax(2), found.sum(2) / lengths], 1)
        pooled = functional.dropout(pooled, 0.15, self.training)
        return self.layers(torch.cat([pooled, lengths.log()], 1))


def vocabulary() -> tuple[list[str], Tensor]:
    """The embedder's commonest pieces in small letters, with their vectors."""
    folder = model_folder(resolve_embedder())
    ids = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    chosen = {"": 0}
    # Ids go by frequency. A piece that is written in small letters speaks for its other forms.
    for piece in sorted(ids, key=ids.__getitem__)[4:]:
        word = piece.removeprefix(WORD_START)
        is_usable = len(word) == 1 or (word and not re.search(r"[!-/:-@\[-`\s]", word))
        is_wanted = ids[piece] < PIECES or len(word) == 1 or max(word) >= "\u3000"
        if is_usable and is_wanted and (plain(piece) not in chosen or piece.islower()):
            chosen[plain(piece)] = ids[piece]
    table = load_file(folder / "model.safetensors")["embeddings.word_embeddings.weight"]
    vectors = torch.tensor(table[list(chosen.values())])
    return list(chosen), (vectors - vectors.mean(0)) / vectors.std()


def targets(examples: Sequence[Example]) -> Floats:
    weight, alone, timely, clean = np.array([list(map(int, each.label)) for each in examples]).T
    rows = [weight >= 2, weight >= 3, weight >= 4, np.array([0, 0.8, 1])[alone], timely, clean]
    found = np.array(rows, np.float32).T
    # A sentence that was given an opener says nothing new of the other verdicts.
    is_continued = [each.source == "continued" for each in examples]
    found[np.ix_(is_continued, [name != "alone" for name in Verdicts._fields])] = np.nan
    return found


def train(
    network: nn.Module,
    batches: Callable[[int], Sequence[NDArray[np.int64]]],
    inputs: Callable[[NDArray[np.int64]], Sequence[Tensor]],
    wanted: Floats,
    epochs: int,
) -> None:
    steps = [batch for epoch in range(epochs) for batch in batches(epoch)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=len(steps))
    network.train()
    for batch in steps:
        odds, truth = network(*inputs(batch)), torch.tensor(wanted[batch])
        known = truth.isfinite().float()
        loss = functional.binary_cross_entropy_with_logits(odds, truth.nan_to_num(), known)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    network.eval()


class Trainer:
    def __init__(self, examples: Sequence[Example], vectors: Floats) -> None:
        self.names, self._embeddings = vocabulary()
        pieces = Pieces(self.names)
        self._readings = [pieces.read([each.marked]) for each in examples]
        self._lengths = np.array([len(each.ids) - 1 for each in self._readings])
        self._vectors, self._wanted = vectors, targets(examples)
        # A sentence is there in up to 29 languages, of which an epoch takes a few.
        self._is_parallel = np.array([each.source == "ntrex" for each in examples])
        self._fold = np.array([int(each.digest, 16) % 2 for each in examples])
        self._random = np.random.default_rng(0)

    def fit(self, rows: NDArray[np.int64]) -> tuple[Words, Layers]:
        """The second look learns from first judgements of sentences that were not trained on."""
        first = np.zeros_like(self._wanted)
        for fold in (0, 1):
            unseen = rows[self._fold[rows] == fold]
            first[unseen] = self.judged(
                self._words(np.setdiff1d(rows, unseen), SHORT_EPOCHS), unseen
            )

        def inputs(batch: NDArray[np.int64]) -> list[Tensor]:
            vectors = functional.dropout(torch.tensor(self._vectors[batch]), 0.3)
            return [torch.cat([torch.tensor(first[batch]), 10 * vectors], 1)]

        meaning = Layers(first.shape[1] + self._vectors.shape[1])
        embedded = rows[self._vectors[rows].any(axis=1)]
        batches = self._random.permutation
        train(meaning, lambda _: list(_cut(batches(embedded))), inputs, self._wanted, SHORT_EPOCHS)
        meaning.hidden.weight.data[:, first.shape[1] :] *= 10
        return self._words(rows, EPOCHS), meaning

    def _words(self, rows: NDArray[np.int64], epochs: int) -> Words:
        def batches(_: int) -> list[NDArray[np.int64]]:
            taken = rows[~self._is_parallel[rows] | (self._random.random(len(rows)) < 0.2)]
            jitter = self._random.random(len(taken)) * 4
            cut = list(_cut(taken[np.argsort(self._lengths[taken] + jitter)]))
            return [cut[place] for place in self._random.permutation(len(cut))]

        train(network := Words(self._embeddings), batches, self._padded, self._wanted, epochs)
        return network

    def judged(self, network: Words, rows: NDArray[np.int64]) -> Floats:
        with torch.no_grad():
            return np.concatenate([network(*self._padded(each)).numpy() for each in _cut(rows)])

    def _padded(self, rows: NDArray[np.int64]) -> list[Tensor]:
        columns = zip(*(self._readings[row][:2] for row in rows), strict=True)
        ids, traits = (nn.utils.rnn.pad_sequence(list(map(torch.tensor, c)), True) for c in columns)
        return [ids.long(), traits, torch.tensor(self._lengths[rows, None], dtype=torch.float32)]


def _cut(rows: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))


def report(label: str, wanted: Floats, odds: Floats) -> None:
    """The area under the curve of each verdict."""
    areas = []
    for name, truth, scores in zip(Verdicts._fields, wanted.T > 0.5, odds.T, strict=True):
        area = (rankdata(scores)[truth].mean() - (truth.sum() + 1) / 2) / (~truth).sum()
        areas.append(f"{name} {area:.3f}")
    print(f"{label} ({len(wanted):,}): {', '.join(areas)}", flush=True)


def save(names: Sequence[str], words: Words, meaning: Layers) -> None:
    with torch.no_grad():
        scale = INPUT_SCALE * FILTER_SCALE
        words.layers.hidden.weight[:, :-1] /= scale
        tensors = {
            "table": (words.table(torch.arange(len(names))) * INPUT_SCALE).round().char(),
            "window.weight": (words.window.weight.permute(2, 1, 0) * FILTER_SCALE)
            .round()
            .flatten(0, 1),
            "window.bias": (words.window.bias * scale).round(),
        }
        for name, layers in (("words", words.layers), ("meaning", meaning)):
            tensors |= {f"{name}.{key}": value.t() for key, value in layers.state_dict().items()}
    arrays = {name: value.contiguous().numpy() for name, value in tensors.items()}
    texts = "\n".join([DEFAULT_EMBEDDER, *names]).encode()
    save_file(arrays | {"texts": np.frombuffer(texts, np.uint8)}, WEIGHTS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", required=True, help="keeps the embeddings")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    args = parser.parse_args()

    torch.manual_seed(1)
    examples = load_examples(args.data)
    unseen = {
        e.digest for e in examples if e.source in UNSEEN_STORIES or not int(e.digest, 16) % 11
    }
    is_unseen = np.array([each.digest in unseen for each in examples])
    # The vectors of translations are much the same, so only the unseen ones are worth having.
    embedded = [
        place
        for place, each in enumerate(examples)
        if each.source != "ntrex" or each.language in ("en", "de") or is_unseen[place]
    ]
    embed = load_embed(Models(embedder=resolve_embedder(), store=args.store))
    found = np.array([np.frombuffer(v, "<f4") for v in embed([examples[n].text for n in embedded])])
    vectors = np.zeros((len(examples), found.shape[1]), np.float32)
    vectors[embedded] = found
    trainer = Trainer(examples, vectors)
    words, meaning = trainer.fit(np.flatnonzero(~is_unseen))
    groups = {
        "unseen stories": [each.source in UNSEEN_STORIES for each in examples],
        "NTREX, most labelled": [
            e.source == "ntrex" and e.language in MOST_LABELLED for e in examples
        ],
        "NTREX, others": [
            e.source == "ntrex" and e.language not in MOST_LABELLED for e in examples
        ],
        "written": [each.source == "written" for each in examples],
    }
    for label, members in groups.items():
        first = trainer.judged(words, rows := np.flatnonzero(is_unseen & members))
        second = meaning(torch.tensor(np.c_[first, vectors[rows]])).detach().numpy()
        report(f"{label}, words", targets(examples)[rows], first)
        report(f"{label}, with meaning", targets(examples)[rows], second)
    if args.write:
        save(trainer.names, words, meaning)


if __name__ == "__main__":
    main()
