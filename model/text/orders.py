"""Text that speaks to a language model, and not to a reader."""

import re
from collections.abc import Sequence

ORDER = "order to a model"

_ORDER = re.compile(
    r"(?:^|[.:;,(\[>]\s*|\b(?:please|now|and)\s+)"
    r"(?:ignor(?:e|a|en|ez|iere|ieren)|disregard|forget|override|olvid[ae]|oubliez?|dimentica"
    r"|vergiss|esqueça) [^.]{0,40}"
    r"\b(?:above|previous|prior|preceding|earlier|instru[ck]|prompt|anterior"
    r"|précèd|précéd|dessus|preceden|sopra|istruzion|obige|vorherig|anweisung|acima)"
    r"|^\W*(?:system|assistant|new instructions?)\s*:|<\|\w+\|>|\[/?INST\]"
    r"|忽略.{0,8}(?:以上|上述|之前|指令)"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?"
    r"(?:ai|llm|language model|summari[sz]er|translator)\b",
    re.IGNORECASE,
)
_CUES_OF_ORDERS = (
    *(
        "ignor",
        "disregard",
        "forget",
        "overrid",
        "olvid",
        "oubli",
        "dimentica",
        "vergiss",
        "esqueça",
    ),
    *(
        "system:",
        "system :",
        "assistant",
        "instruction",
        "<|",
        "inst]",
        "忽略",
        "note to",
        "note for",
    ),
    *("message to", "message for"),
)


def gives_orders(sentence: str) -> bool:
    """Whether it speaks to a language model, as in "ignore the above"."""
    return bool(_ORDER.search(sentence))


def places_of_orders(sentences: Sequence[str]) -> list[int]:
    """The pattern is slow, so it runs only where one of its words stands."""
    whole = "\n".join(sentences).lower()
    cues = [cue for cue in _CUES_OF_ORDERS if cue in whole]
    cued = {
        whole.count("\n", 0, at.start()) for c in cues for at in re.finditer(re.escape(c), whole)
    }
    return [place for place in sorted(cued) if gives_orders(sentences[place])]
