"""Times the batched, cached beam search against a plain one that takes one article at a time.

    python benchmarks/cgs_search.py RUNS [--run cgs-long] [--device cuda] [--articles N]

RUNS is what cgs_training.py wrote. On a CPU, times are CPU seconds on one thread. `--paper` uses
an untrained network of the paper's size instead, which writes 48 tokens for every article.
"""

import argparse
import dataclasses
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import torch
from cgs_plain_search import plain_search
from cgs_training import graphs_of, load_pairs

from chronoglot.model.cgs.checkpoint import load_checkpoint
from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint
from chronoglot.model.cgs.encoder_input import encode_source
from chronoglot.model.cgs.generation import Generator
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.search import beam_search
from chronoglot.model.cgs.vocabulary import END
from chronoglot.schemas.checkpoints import Architecture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--run", default="cgs-long")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--articles", type=int, default=240)
    parser.add_argument("--plain-every", type=int, default=4, help="the plain search takes these")
    parser.add_argument("--paper", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    checkpoint = load_checkpoint(resolve_checkpoint(str(args.runs / args.run)), args.device)
    if args.paper:
        network = Network(Architecture(max_summary_tokens=48)).to(args.device).eval()
        # Else it would copy the source's END, and stop at once.
        network.chances[END] = 0
        checkpoint = dataclasses.replace(checkpoint, network=network)
    network, pairs = checkpoint.network, load_pairs(args.runs)
    graphs = graphs_of((pairs["silver"] + pairs["ntrex"])[: args.articles], checkpoint.manifest)
    sources = [encode_source(graph, checkpoint.vocabulary, network.shape) for graph in graphs]
    sample = slice(None, None, args.plain_every)
    clock = time.process_time if args.device == "cpu" else time.perf_counter

    def rate(search: Callable[[], list[list[int]]]) -> tuple[float, list[list[int]]]:
        start = clock()
        found = search()
        return len(found) / (clock() - start), found

    def same(found: list[list[int]]) -> str:
        return f"{sum(a == b for a, b in zip(found, plain, strict=True))} of {len(plain)}"

    plain_search(network, sources[0])
    plain_rate, plain = rate(lambda: [plain_search(network, each) for each in sources[sample]])
    print(f"Plain, fp32: {plain_rate:.2f} articles/s, of {fmean(map(len, plain)):.0f} tokens")
    if args.device != "cpu":
        print(f"Batched, fp32: the same tokens for {same(beam_search(network, sources[sample]))}")
    generator = Generator(checkpoint, checkpoint.manifest)
    generator.search(sources[:2] if args.device == "cpu" else sources)
    batched_rate, batched = rate(lambda: generator.search(sources))
    print(
        f"Batched, {network.output_bias.dtype}: {batched_rate:.1f} articles/s, "
        f"{batched_rate / plain_rate:.1f} times; the same tokens for {same(batched[sample])}"
    )


if __name__ == "__main__":
    main()
