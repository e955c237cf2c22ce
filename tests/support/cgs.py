"""A toy language pair, and checkpoints small enough to train in a second."""

import dataclasses
import itertools

from chronoglot.schemas.checkpoints import Architecture, Recipe, Schedule
from chronoglot.schemas.summaries import Pair

TINY = Architecture(
    vocabulary=400,
    width=32,
    inner_width=64,
    heads=2,
    encoder_layers=1,
    decoder_layers=1,
    norm_first=True,
    candidates=3,
    max_sentences=4,
    max_sentence_tokens=32,
    max_clue_tokens=32,
    max_article_tokens=64,
    max_summary_tokens=16,
)
QUICK = Schedule(steps=120, batch_tokens=400, learning_rate=1e-2, warmup=10, validate_every=40)

PEOPLE = {"pescadores": "fishermen", "bomberos": "firefighters", "vecinos": "neighbours"}
PEOPLE |= {"ingenieros": "engineers", "soldados": "soldiers"}
DEEDS = {"repararon": "repaired", "cerraron": "closed", "visitaron": "visited"}
DEEDS |= {"pintaron": "painted"}
PLACES = {"puente": "bridge", "puerto": "harbour", "mercado": "market", "faro": "lighthouse"}
PLACES |= {"molino": "mill"}


def toy_pairs():
    """100 Spanish texts. The summary translates the sentence that has clues."""
    pairs = []
    for who, did, what in itertools.product(PEOPLE, DEEDS, PLACES):
        news = f"Los {who} {did} el {what}."
        pairs.append(
            Pair(
                text=f"Eso no es lo que hay.\n{news}",
                summary=f"The {PEOPLE[who]} {DEEDS[did]} the {PLACES[what]}.",
                extract=news,
                article_id=f"{who}-{did}-{what}",
            )
        )
    return pairs


def toy_recipe(variant="cgs", **schedule):
    return Recipe(
        source_language="es",
        target_language="en",
        architecture=dataclasses.replace(TINY, variant=variant),
        schedule=dataclasses.replace(QUICK, **schedule),
    )


def toy_corpus():
    from chronoglot.model.cgs.preparation import hold_out
    from chronoglot.model.cgs.start import Corpus

    return Corpus(*hold_out(toy_pairs(), 0.1))


def tiny_checkpoint(folder, source="es", target="en", variant="cgs", steps=QUICK.steps):
    """Trains on the toy pairs, whatever languages it is labelled with, and gives the path."""
    from chronoglot.model.cgs.training import train_checkpoint

    recipe = toy_recipe(variant, steps=steps)
    recipe = dataclasses.replace(recipe, source_language=source, target_language=target)
    train_checkpoint(toy_corpus(), recipe, str(folder))
    return str(folder)


def random_model(variant, seed=0, **changes):
    """An untrained network with a random lexicon, and sources of unlike sizes for it."""
    import numpy as np
    import torch

    from chronoglot.model.cgs.encoder_input import Source
    from chronoglot.model.cgs.network import Network

    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    shape = dataclasses.replace(TINY, **{"variant": variant, "decoder_layers": 2, **changes})
    network = Network(shape).eval()
    if shape.parts.lexicon:
        network.candidates.random_(3, shape.vocabulary)
        network.chances.uniform_()[::2, -1] = 0
        network.chances /= network.chances.sum(1, keepdim=True)

    def tokens():
        return random.integers(3, shape.vocabulary, random.integers(1, 14), dtype=np.int32)

    sources = []
    for size in (3, 1, 5, 2, 4, 2):
        links = random.random((size, size)) < 0.3
        adjacent = links | links.T | np.eye(size, dtype=bool)
        sources.append(Source(tokens(), tuple(tokens() for _ in range(size)), adjacent, size))
    return network, sources


def write_days(generator, days):
    """One text for each list of Spanish sentences."""
    from chronoglot.schemas.summaries import Brief, Passage

    return generator.write([Brief(tuple(Passage(s, "es") for s in day), "en", 1) for day in days])
