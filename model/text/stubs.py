"""Bodies that stand in for an article behind a paywall, a login or a cookie wall."""

import re

from chronoglot.model.judge.network import judge_words, verdicts
from chronoglot.model.text.words import word_starts

_LONGEST_NOTICE, _LONGEST_WALL = 500, 2000
# Low, since to take an article for a notice loses it.
_SOME_NEWS = 0.05
_LEAST_IN_A_HEADLINE, _SHARE_OF_A_HEADLINE = 2, 0.25
_ACCESS = (
    r"subscri|sign (?:in|up)|log ?in\b|register\b|members? only|premium|paywall|javascript|cookies"
    r"|ad ?block|abonn|\babos?\b|connectez|suscr[ií]|inicia sesión|regístrate|assin[ae]|abbona"
    r"|accedi|anmeld|melden sie|inloggen|prenumer|subskryp|předplat|tilaaj|abone|berlangganan"
    r"|подпис|подпиш|передплат|اشترك|مشتركين|订阅|訂閱|登录|付费|会員|購読|ログイン|구독|로그인"
)
_READING = (
    r"continue|\bread|article|story|content|access|unlock|to view|\blire\b|\bsuite\b|contenu"
    r"|\bleer\b|leyendo|artículo|contenido|continua|\bler\b|lendo|conteúdo|artigo|legg|articolo"
    r"|lesen|artikel|inhalt|lezen|\blees\b|läs|læs|czyta|artykuł|člán|okuma|baca|чита|стать|статт"
    r"|доступ|قراءة|المقال|阅读|閱讀|全文|記事|続き|기사|\bsubscribers only|only to subscribers"
)
_ADDRESSES_THE_READER = re.compile(
    r"(?i)\W*(?:please |to (?:continue|keep|read)|subscribe\b|abonnez|suscríb|abbonati|assine\b)"
)
_CUES = [re.compile(each, re.IGNORECASE) for each in (_ACCESS, _READING)]
_FIRST_SENTENCE = re.compile(r"[^.!?。！？\n]*")
_SENTENCE = re.compile(r"[^.!?。！？\n]{25,}.?")


def is_a_notice(text: str, title: str) -> bool:
    """Whether the text only tells the reader how to get the article."""
    if len(text) > _LONGEST_NOTICE + len(title):
        return False
    text = text.removeprefix(title).strip()
    first = _FIRST_SENTENCE.findall(text)[0]
    cued = [cue for cue in _CUES if cue.search(text)]
    is_addressed = _ADDRESSES_THE_READER.match(first) and _CUES[0] in cued
    opens_so = len(cued) == len(_CUES) and any(cue.search(first) for cue in cued)
    return bool(is_addressed or (opens_so and may_be_a_stub(text, title))) and not _has_news(text)


def _has_news(text: str) -> bool:
    """A banner may stand before a short article."""
    plain = [each for each in _SENTENCE.findall(text) if not any(c.search(each) for c in _CUES)]
    return any(verdicts(each).event > _SOME_NEWS for each in judge_words(plain))


def may_be_a_stub(text: str, title: str) -> bool:
    """Whether the text is short, and has next to nothing to do with its headline."""
    if len(text) > _LONGEST_WALL or len(named := _telling(title)) < _LEAST_IN_A_HEADLINE:
        return False
    # Most texts are settled by a word of the headline, as it is written.
    small = text.lower()
    if sum(word in small for word in named) > _SHARE_OF_A_HEADLINE * len(named):
        return False
    return len(named & _telling(text)) <= _SHARE_OF_A_HEADLINE * len(named)


def _telling(text: str) -> set[str]:
    return {word for word in word_starts(text) if len(word) > 3 or not word.isascii()}
