"""The neural model families: which pairs a model serves, and how it is asked for one."""

import shutil
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import regex

from chronoglot.model.runtime.model_files import read_settings
from chronoglot.model.translation.instruct.engine import INSTRUCT
from chronoglot.model.translation.instruct.shape import MODEL_TYPES
from chronoglot.model.translation.languages import codes_for, english_name, script, short_code
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import ModelRef

_M2M100_LANGUAGES = """
af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi
hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns
oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo
zh zu
"""
_MBART50_LANGUAGES = """
af_ZA ar_AR az_AZ bn_IN cs_CZ de_DE en_XX es_XX et_EE fa_IR fi_FI fr_XX gl_ES gu_IN he_IL hi_IN
hr_HR id_ID it_IT ja_XX ka_GE kk_KZ km_KH ko_KR lt_LT lv_LV mk_MK ml_IN mn_MN mr_IN my_MM ne_NP
nl_XX pl_PL ps_AF pt_XX ro_RO ru_RU si_LK sl_SI sv_SE sw_KE ta_IN te_IN th_TH tl_XX tr_TR uk_UA
ur_PK vi_VN xh_ZA zh_CN
"""
M2M100_TOKENS = {code: f"__{code}__" for code in _M2M100_LANGUAGES.split()}
MBART50_TOKENS = {short_code(code): code for code in _MBART50_LANGUAGES.split()}
_T5_LATIN_VOCABULARY = 32128
_NAME = regex.compile(r"\p{Lu}\w*")


@dataclass(frozen=True, slots=True)
class Request:
    """What tells a model the pair."""

    prompt: str = ""
    source_tokens: tuple[str, ...] = ()
    target_tokens: tuple[str, ...] = ()


class Pieces(Protocol):
    def split(self, text: str) -> list[str]: ...

    def join(self, pieces: list[str]) -> str: ...


@dataclass(frozen=True, slots=True)
class Family:
    model_type: str
    request: Callable[[ModelRef, str, str], Request | None]
    """None if the model does not serve the pair."""
    beams: int
    sentencepiece_files: tuple[str, ...] = ()
    """For the source and the target. A family without them has a tokenizer.json."""

    def save_pieces(self, source: Path, tokenizer: Any, output: Path) -> None:
        from chronoglot.model.runtime.conversion import save_tokenizer

        for name in self.sentencepiece_files:
            shutil.copyfile(source / name, output / name)
        if not self.sentencepiece_files:
            save_tokenizer(tokenizer, output)

    def load_pieces(self, folder: Path) -> Pieces:
        if self.sentencepiece_files:
            return _SentencePieces([folder / name for name in self.sentencepiece_files])
        return _TokenizerPieces(folder / "tokenizer.json")


class _SentencePieces:
    def __init__(self, files: list[Path]) -> None:
        from sentencepiece import SentencePieceProcessor

        self._models = [SentencePieceProcessor(model_file=str(file)) for file in files]

    def split(self, text: str) -> list[str]:
        return list(self._models[0].encode(text, out_type=str))

    def join(self, pieces: list[str]) -> str:
        # A piece that only the source side knows comes back with its word mark.
        return str(self._models[-1].decode_pieces(pieces)).replace("▁", " ")


class _TokenizerPieces:
    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(file))
        self._tokenizer.encode_special_tokens = True

    def split(self, text: str) -> list[str]:
        # T5 has no í or ñ. It has learnt to read "pa<unk>s", but can only copy "Garcia".
        known = _NAME.sub(lambda name: "".join(map(self._known_form, name[0])), text)
        ids = self._tokenizer.encode(known, add_special_tokens=False).ids
        return [str(self._tokenizer.id_to_token(number)) for number in ids]

    def join(self, pieces: list[str]) -> str:
        return str(self._tokenizer.decoder.decode(pieces))

    def _known_form(self, character: str) -> str:
        if character.isascii() or self._tokenizer.token_to_id(character) is not None:
            return character
        base = unicodedata.normalize("NFD", character)[0]
        return base if base.isascii() else character


def _marian_request(ref: ModelRef, source: str, target: str) -> Request | None:
    settings = read_settings(ref, "tokenizer_config.json")
    if settings.get("separate_vocabs"):
        raise InputError(f"{ref.name} has two vocabularies, which CTranslate2 cannot convert.")
    if not _may_include(settings.get("source_lang"), source):
        return None
    selectors = [t for t in read_settings(ref, "vocab.json") if t[:2] == ">>" and t[-2:] == "<<"]
    if not selectors:
        return Request() if _may_include(settings.get("target_lang"), target) else None
    selector = _best_selector(selectors, target)
    return Request(source_tokens=(selector,)) if selector else None


def _may_include(declared: str | None, language: str) -> bool:
    """`declared` is a code, several joined by "+", or a group such as "roa", taken on trust."""
    codes = [short_code(code) for code in (declared or "").split("+")]
    return any(code in codes for code in codes_for(language)) or not any(map(script, codes))


def _best_selector(selectors: Iterable[str], target: str) -> str | None:
    """Of >>cmn<<, >>cmn_Hans<< and >>cmn_Hant<<, the one in the usual script; else the plainest."""
    fitting = [token for token in selectors if short_code(token[2:-2]) in codes_for(target)]
    return min(fitting, key=lambda t: (f"_{script(target)}<" not in t, len(t), t), default=None)


def request_by_tokens(tokens: dict[str, str], source: str, target: str) -> Request | None:
    first, last = ([tokens[c] for c in codes_for(each) if c in tokens] for each in (source, target))
    return Request(source_tokens=(first[0],), target_tokens=(last[0],)) if first and last else None


def _m2m100_request(ref: ModelRef, source: str, target: str) -> Request | None:
    if "Nllb" in read_settings(ref, "tokenizer_config.json").get("tokenizer_class", ""):
        raise InputError(f"{ref.name} is an NLLB model. {_SUPPORTED}")
    return request_by_tokens(M2M100_TOKENS, source, target)


def _mbart50_request(ref: ModelRef, source: str, target: str) -> Request | None:
    settings = [read_settings(ref, file) for file in ("config.json", "tokenizer_config.json")]
    if not any("MBart50" in (found.get("tokenizer_class") or "") for found in settings):
        raise InputError(f"{ref.name} is an mBART model, but not mBART-50. {_SUPPORTED}")
    if ("many-to-one" in ref.name and target != "en") or (
        "one-to-many" in ref.name and source != "en"
    ):
        return None
    return request_by_tokens(MBART50_TOKENS, source, target)


def _t5_request(ref: ModelRef, source: str, target: str) -> Request | None:
    latin_only = read_settings(ref, "config.json").get("vocab_size") == _T5_LATIN_VOCABULARY
    if latin_only and {script(source), script(target)} != {"Latn"}:
        return None
    return Request(prompt=f"translate {english_name(source)} to {english_name(target)}: ")


FAMILIES = {
    "marian": Family("marian", _marian_request, 4, ("source.spm", "target.spm")),
    "m2m100": Family("m2m_100", _m2m100_request, 4, ("sentencepiece.bpe.model",)),
    "mbart50": Family("mbart", _mbart50_request, 4),
    "t5": Family("t5", _t5_request, 2),
}
_SUPPORTED = (
    "Supported translators are Marian (OPUS-MT), M2M100, mBART-50, T5, and instruction models of "
    f"the types {', '.join(MODEL_TYPES)}."
)


def family_of(ref: ModelRef) -> str:
    """The engine that runs this model."""
    model_type = read_settings(ref, "config.json").get("model_type")
    if model_type in MODEL_TYPES:
        return INSTRUCT
    for name, family in FAMILIES.items():
        if family.model_type == model_type:
            return name
    raise InputError(f"{ref.name} is a model of type {model_type!r}. {_SUPPORTED}")
