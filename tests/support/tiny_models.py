"""Tiny translators and embedders, laid out like the hub's real ones.

The translators learn PHRASES by heart in seconds, so their outputs have no near ties that
rounding could tip, and a wrong language token gives a visibly wrong answer.
"""

import io
import json

import sentencepiece
import tokenizers
import torch
import transformers
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

from chronoglot.model.runtime.conversion import read_tokenizer
from chronoglot.model.translation.instruct.questions import task_for
from chronoglot.schemas.models import ModelRef

PHRASES = [
    {"es": "El puente cayó.", "en": "The bridge fell.", "fr": "Le pont est tombé."},
    {"es": "El río subió.", "en": "The river rose.", "fr": "Le fleuve est monté."},
    {
        "es": "La ciudad cerró 40 escuelas.",
        "en": "The city closed 40 schools.",
        "fr": "La ville a fermé 40 écoles.",
    },
]
PAIRS = [("es", "en"), ("es", "fr")]
NAMES = {"es": "Spanish", "en": "English", "fr": "French"}
SELECTORS = {"en": ">>eng<<", "fr": ">>fra<<"}

_SIZES = {
    "d_model": 32,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "max_position_embeddings": 512,
    "dropout": 0.0,
    "encoder_layerdrop": 0.0,
    "decoder_layerdrop": 0.0,
    "scale_embedding": True,
    "init_std": 0.1,
}


def _write_json(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")


def _train_pieces(path, languages, words=(), **options):
    text = [phrase[language] for phrase in PHRASES for language in languages]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*text, "translate Spanish to English French:"] * 3),
        model_writer=model,
        vocab_size=100 + len(words),
        user_defined_symbols=sorted(words),
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    path.write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [pieces.id_to_piece(number) for number in range(3, len(pieces))]


def _write_vocabulary(folder, tokens):
    vocabulary = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    _write_json(folder / "vocab.json", vocabulary)
    return len(vocabulary)


def _marian(folder):
    source = _train_pieces(folder / "source.spm", ["es"])
    target = _train_pieces(folder / "target.spm", ["en", "fr"])
    size = _write_vocabulary(
        folder, ["</s>", "<unk>", *SELECTORS.values(), *source, *target, "<pad>"]
    )
    _write_json(folder / "tokenizer_config.json", {"source_lang": "spa", "target_lang": "mul"})
    ids = {"pad_token_id": size - 1, "decoder_start_token_id": size - 1, "eos_token_id": 0}
    return transformers.MarianConfig(vocab_size=size, activation_function="swish", **ids, **_SIZES)


def _m2m100(folder):
    pieces = _train_pieces(folder / "sentencepiece.bpe.model", NAMES)
    size = _write_vocabulary(folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces])
    languages = [f"__{code}__" for code in FAIRSEQ_LANGUAGE_CODES["m2m100"]]
    _write_json(folder / "tokenizer_config.json", {"additional_special_tokens": languages})
    return transformers.M2M100Config(vocab_size=size + 108, attention_dropout=0.0, **_SIZES)


def _mbart50(folder):
    pieces = _train_pieces(folder / "sentencepiece.bpe.model", NAMES)
    _write_json(folder / "tokenizer_config.json", {"tokenizer_class": "MBart50Tokenizer"})
    return transformers.MBartConfig(vocab_size=len(pieces) + 57, decoder_start_token_id=2, **_SIZES)


def _t5(folder):
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    # Whole words keep answers short. Two beams stop at two stray endings, which long ones invite.
    words = {f"▁{word}" for each in PHRASES for text in each.values() for word in text.split()}
    pieces = _train_pieces(folder / "spiece.model", NAMES, words, **ids)
    _write_json(folder / "tokenizer_config.json", {"extra_ids": 0})
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    return transformers.T5Config(
        vocab_size=len(pieces) + 3, dropout_rate=0.0, decoder_start_token_id=0, **sizes
    )


_CONFIGS = {"marian": _marian, "m2m100": _m2m100, "mbart50": _mbart50, "t5": _t5}
FAMILIES = list(_CONFIGS)


def _tokenizer(folder):
    return read_tokenizer(ModelRef(str(folder), ""), folder)


def _ask(family, tokenizer, text, source, target):
    """The input that transformers' manual prescribes, and the first token of the answer."""
    if family == "marian":
        return f"{SELECTORS[target]} {text}", None
    if family == "t5":
        return f"translate {NAMES[source]} to {NAMES[target]}: {text}", None
    suffix = "_XX" if family == "mbart50" else ""
    tokenizer.src_lang, tokenizer.tgt_lang = source + suffix, target + suffix
    return text, tokenizer.convert_tokens_to_ids(target + suffix if suffix else f"__{target}__")


def build_translator(family, folder):
    """Save to `folder` a model of this family that translates PHRASES for PAIRS."""
    if family == "instruct":
        return build_instruct(folder)
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    config = _CONFIGS[family](folder)
    config.save_pretrained(folder)
    tokenizer = _tokenizer(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    inputs, labels = [], []
    for source, target in PAIRS:
        for phrase in PHRASES:
            text, _ = _ask(family, tokenizer, phrase[source], source, target)
            example = tokenizer(text, text_target=phrase[target])
            inputs.append(torch.tensor(example["input_ids"]))
            labels.append(torch.tensor(example["labels"]))
    pad = torch.nn.utils.rnn.pad_sequence
    ids = pad(inputs, batch_first=True, padding_value=config.pad_token_id)
    answers = pad(labels, batch_first=True, padding_value=-100)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    unfinished = (answers != -100) & (answers != config.eos_token_id)
    for _ in range(600):
        output = model(input_ids=ids, attention_mask=ids != config.pad_token_id, labels=answers)
        # By the worst token, since a low mean can hide one that is still a toss-up.
        losses = torch.nn.functional.cross_entropy(output.logits.mT, answers, reduction="none")
        if losses.max() < 0.05:
            break
        # The end must not be a runner-up in mid-sentence, where it would stop the search.
        early_ends = output.logits[unfinished].softmax(dim=1)[:, config.eos_token_id].mean()
        optimizer.zero_grad()
        (output.loss + 100 * early_ends).backward()
        optimizer.step()
        if family == "marian":  # Marian starts decoding from a vector of zeros.
            model.get_input_embeddings().weight.data[-1] = 0
    model.save_pretrained(folder)
    return folder


def generate(family, folder, texts, source, target):
    """What transformers itself answers."""
    tokenizer = _tokenizer(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    results = []
    for text in texts:
        question, first = _ask(family, tokenizer, text, source, target)
        output = model.generate(
            **tokenizer(question, return_tensors="pt"),
            num_beams=2 if family == "t5" else 4,
            max_new_tokens=60,
            forced_bos_token_id=first,
        )
        results.append(tokenizer.decode(output[0][2 if first else 0 :], skip_special_tokens=True))
    return results


CHAT_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n"
    "{% if m.role == 'system' %}{{ strftime_now('%d %B %Y %f') }}\n{% endif %}"
    "{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)


def _chat_tokenizer():
    texts = [task_for(*pair) for pair in PAIRS]
    texts += [text for phrase in PHRASES for text in phrase.values()]
    pieces = tokenizers.ByteLevelBPETokenizer()
    special = ["<|start|>", "<|end|>"]
    pieces.train_from_iterator(texts, 800, 1, show_progress=False, special_tokens=special)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(pieces.to_str()),
        eos_token="<|end|>",
        chat_template=CHAT_TEMPLATE,
    )


def untrained_instruct(folder, model_type="smollm3", **settings):
    """Save to `folder` an instruction model of this type, and give it."""
    torch.manual_seed(0)
    tokenizer = _chat_tokenizer()
    sizes = {"hidden_size": 64, "intermediate_size": 192, "num_hidden_layers": 2, "head_dim": 16}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "no_rope_layer_interval": 2}
    ids = {"pad_token_id": None, "bos_token_id": None, "eos_token_id": tokenizer.eos_token_id}
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=len(tokenizer),
        initializer_range=0.1,
        **sizes | heads | ids | settings,
    )
    model = transformers.AutoModelForCausalLM.from_config(config)
    # Norms start at one and biases at zero, where forgetting them would not show.
    for each in model.parameters():
        if each.ndim == 1:
            each.data += 0.2 * torch.randn_like(each)
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return model


def build_instruct(folder):
    """Save to `folder` a SmolLM3 that translates PHRASES for PAIRS."""
    model, tokenizer = untrained_instruct(folder), _chat_tokenizer()
    template = CHAT_TEMPLATE.replace("strftime_now('%d %B %Y %f')", "'26 July 2024'")
    inputs, labels = [], []
    for source, target in PAIRS:
        for phrase in PHRASES:
            messages = [
                {"role": "system", "content": task_for(source, target)},
                {"role": "user", "content": phrase[source]},
            ]
            question = tokenizer.apply_chat_template(
                messages, chat_template=template, add_generation_prompt=True
            )["input_ids"]
            answer = tokenizer.encode(phrase[target] + tokenizer.eos_token)
            inputs.append(torch.tensor(question + answer[:-1]))
            labels.append(torch.tensor([-100] * (len(question) - 1) + answer))
    pad = torch.nn.utils.rnn.pad_sequence
    ids, answers = pad(inputs, batch_first=True), pad(labels, batch_first=True, padding_value=-100)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(600):
        losses = torch.nn.functional.cross_entropy(model(ids).logits.mT, answers, reduction="none")
        if losses.max() < 0.1:
            break
        optimizer.zero_grad()
        losses.sum().backward()
        optimizer.step()
    model.save_pretrained(folder)
    return folder


def build_embedder(folder, architecture="bert", pooling="mean", dense=False, prompt=None):
    """Save to `folder` an untrained sentence-transformers model."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    torch.manual_seed(0)
    letters = "abcdefghijklmnopqrstuvwxyz.0123456789"
    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(tokens),
        pad_token_id=1,
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=66,
        initializer_range=0.1,
    )
    encoder = folder.with_name(f"{folder.name}-encoder")
    transformers.AutoModel.from_config(config).save_pretrained(encoder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    names = ["input_ids", "attention_mask"]
    transformers.BertTokenizer(vocabulary, model_input_names=names).save_pretrained(encoder)
    parts = [modules.Transformer(str(encoder), max_seq_length=64), modules.Pooling(64, pooling)]
    parts += [modules.Dense(64, 16), modules.Normalize()] if dense else []
    prompts = {"prompts": {"p": prompt}, "default_prompt_name": "p"} if prompt else {}
    model = SentenceTransformer(modules=parts, device="cpu", **prompts)
    model.save(str(folder), create_model_card=False)
    return folder
