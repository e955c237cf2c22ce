"""How fast the shipped ClueGraphSum writes, beside its bare backbone in two other engines.

    python benchmarks/cgs_speed.py WORK [--articles 32] [--device cuda]

WORK is what cgs_pairs.py wrote. All three decode greedily, in one batch, as many tokens for each
article as ours does on average.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from cgs_pairs import load

from chronoglot.model.cgs.backbone import Backbone
from chronoglot.model.cgs.checkpoint_files import shipped_checkpoint
from chronoglot.model.cgs.generation import load_generator
from chronoglot.model.cgs.precision import default_precision
from chronoglot.model.clues.articles import extract_clues
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.runtime.conversion import convert
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.schemas.checkpoints import PLAIN_CLUES
from chronoglot.schemas.summaries import ArticleText


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--articles", type=int, default=32)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    checkpoint = shipped_checkpoint()
    generator, ref = load_generator(checkpoint, args.device), checkpoint.manifest.backbone
    texts = [each.text.splitlines() for each in load(args.work / "validation.jsonl")]
    articles = [ArticleText(article_id="", language="en", sentences=tuple(x)) for x in texts]
    graphs = [build_article_graph(extract_clues(each, PLAIN_CLUES)) for each in articles]
    sources = list(map(generator.model.read, graphs[: args.articles]))
    ours, written = timed(lambda: generator.search(sources))
    # The two that open and close a summary are decoded too.
    length = round(sum(map(len, written)) / len(written)) + 2
    print(f"CGS: {len(sources) / ours:.2f} articles/s, of {length} tokens", flush=True)

    bare = Backbone(ref, "en", "en", args.device, default_precision(torch.device(args.device)))
    pieces = [bare.tokenizer.convert_ids_to_tokens(each.tokens) for each in sources]
    tokens, present = bare.padded([each.tokens for each in sources])
    with tempfile.TemporaryDirectory() as folder:
        convert(ref, model_folder(ref), bare.tokenizer, Path(folder))
        int8 = ctranslate2.Translator(folder, intra_threads=torch.get_num_threads())
    peers = {
        "CTranslate2, int8, on the CPU": lambda: int8.translate_batch(
            pieces, beam_size=1, min_decoding_length=length, max_decoding_length=length
        ),
        "transformers' generate": lambda: bare.model.generate(
            tokens, attention_mask=present, num_beams=1, min_length=length, max_length=length + 1
        ),
    }
    for name, search in peers.items():
        print(f"CGS takes {ours / timed(search)[0]:.2f} times as long as {name}", flush=True)


if __name__ == "__main__":
    main()
