"""Translation on NTREX: speed beside transformers' generate, or quality by pair.

python benchmarks/translation.py speed NTREX.jsonl
python benchmarks/translation.py quality NTREX.jsonl --translator apertium --pairs es-en it-en
"""

import argparse
import functools
import gc
import json
import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from sacrebleu.metrics.chrf import CHRF

from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation import plan_translation
from chronoglot.model.translation.families import FAMILIES
from chronoglot.model.translation.guard import flaw
from chronoglot.model.translation.instruct.chat_format import ChatFormat
from chronoglot.model.translation.instruct.engine import INSTRUCT, converted
from chronoglot.model.translation.instruct.questions import plain_task_for
from chronoglot.model.translation.planning import SMOLLM3
from chronoglot.model.translation.translator import Translator
from chronoglot.schemas.models import Hop, TranslationPlan

Translate = Callable[[list[str]], list[str]]


def cpu_seconds() -> float:
    """Apertium's child processes count too."""
    return sum(os.times()[:4])


def measure(
    name: str, translate: Translate, texts: list[str], references: list[str], device: str
) -> tuple[float, list[str]]:
    clock = cpu_seconds if device == "cpu" else time.perf_counter
    translate(["1"])
    start = clock()
    results = translate(texts)
    speed = len(texts) / (clock() - start)
    score = CHRF().corpus_score(results, [references]).score
    print(f"{name:45} {speed:7.2f} sentences/s  chrF {score:.1f}", flush=True)
    return speed, results


def generate(hop: Hop, batch_size: int, device: str) -> Translate:
    """transformers in fp32, with the same prompt and beams, on batches sorted by length."""
    import torch
    from transformers import AutoModelForSeq2SeqLM

    from chronoglot.model.runtime.conversion import read_tokenizer, read_weights

    torch.set_num_threads(1)
    folder, family = model_folder(hop.model), FAMILIES[hop.engine]
    tokenizer = read_tokenizer(hop.model, folder)
    model = read_weights(hop.model, folder, AutoModelForSeq2SeqLM, torch.float32).to(device)
    request = family.request(hop.model, hop.source, hop.target)
    assert request is not None
    prompt, first = " ".join([*request.source_tokens, request.prompt]), None
    if request.target_tokens:
        tokenizer.src_lang = hop.source if hop.engine == "m2m100" else request.source_tokens[0]
        prompt, first = "", tokenizer.convert_tokens_to_ids(request.target_tokens[0])

    def translate(texts: list[str]) -> list[str]:
        ordered, results = sorted(texts, key=len), []
        for start in range(0, len(ordered), batch_size):
            batch = [prompt + text for text in ordered[start : start + batch_size]]
            inputs = tokenizer(batch, padding=True, return_tensors="pt").to(device)
            outputs = model.generate(
                **inputs,
                num_beams=family.beams,
                max_new_tokens=3 * inputs["input_ids"].shape[1] + 10,
                forced_bos_token_id=first,
            )
            results += tokenizer.batch_decode(outputs, skip_special_tokens=True)
        translated = dict(zip(ordered, results, strict=True))
        return [translated[text] for text in texts]

    return translate


def generate_instruct(hop: Hop, batch_size: int, device: str) -> Translate:
    """transformers in bfloat16, on batches sorted by length.

    It is spared the worked examples, which it would read again for every sentence.
    """
    import torch
    from transformers import AutoModelForCausalLM

    from chronoglot.model.runtime.conversion import read_tokenizer, read_weights

    torch.set_num_threads(1)
    folder, chat = model_folder(hop.model), ChatFormat(converted(hop))
    tokenizer = read_tokenizer(hop.model, folder)
    model = read_weights(hop.model, folder, AutoModelForCausalLM, torch.bfloat16).to(device)
    opening = chat.opening(plain_task_for(hop.source, hop.target))

    def translate(texts: list[str]) -> list[str]:
        ordered, results = sorted(texts, key=len), []
        for start in range(0, len(ordered), batch_size):
            rows = [[*opening, *chat.question(text)] for text in ordered[start:][:batch_size]]
            inputs = tokenizer.pad({"input_ids": rows}, padding_side="left", return_tensors="pt")
            length = inputs["input_ids"].shape[1]
            outputs = model.generate(
                **inputs.to(device),
                do_sample=False,
                use_cache=True,
                max_new_tokens=2 * (length - len(opening)),
            )
            results += map(chat.text_of, outputs[:, length:].tolist())
        translated = dict(zip(ordered, results, strict=True))
        return [translated[text] for text in texts]

    return translate


@functools.cache
def shared_translator(device: str) -> Translator:
    """One for all pairs, so that a model loads once."""
    return Translator(TranslationPlan(), device, threads=1)


def compare(args: argparse.Namespace, rows: list[dict[str, str]], source: str, target: str) -> None:
    plan = plan_translation(args.translator, [(source, target)])
    if (route := plan.route(source, target)) is None:
        print(plan.missing[0].advice)
        return
    texts, references = ([row[language] for row in rows] for language in (source, target))
    name = f"{source}-{target} {route.label}"

    def likeliest(batch: list[str]) -> list[str]:
        found = shared_translator(args.device).unguarded([(text, route) for text in batch])
        return [next(iter(each), "") for each in found]

    # Peers go first and are then dropped: a large model does not fit in memory twice.
    make_peer = generate_instruct if route.hops[0].engine == INSTRUCT else generate
    peer_speeds = {}
    for size in args.batch_sizes if args.what == "speed" else ():
        peer = make_peer(route.hops[0], size, args.device)
        peer_speeds[size], _ = measure(
            f"generate, batch {size}", peer, texts, references, args.device
        )
        del peer
        gc.collect()
    speed, drafts = measure(name, likeliest, texts, references, args.device)
    flaws = Counter(flaw(*both, source, target) for both in zip(texts, drafts, strict=True))
    del flaws[""]
    print(f"  the guard refuses {flaws.total()} of {len(texts)} {dict(flaws)}")
    for size, peer_speed in peer_speeds.items():
        print(f"  {speed / peer_speed:.2f} times as fast as batches of {size}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("speed", "quality"))
    parser.add_argument("ntrex", type=Path, help="JSON Lines, with a field per language")
    parser.add_argument("--translator", default=SMOLLM3, help="for speed, a hub id or folder")
    parser.add_argument("--pairs", nargs="+", default=["es-en"])
    parser.add_argument("--rows", type=int, default=48)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[16], help="of the peer")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    args = parser.parse_args()

    rows = [json.loads(line) for line in args.ntrex.read_bytes().splitlines()]
    rows = rows[:: max(1, len(rows) // args.rows)][: args.rows]
    print("CPU seconds on one thread" if args.device == "cpu" else "GPU, wall clock")
    for pair in args.pairs:
        compare(args, rows, *pair.split("-"))


if __name__ == "__main__":
    main()
