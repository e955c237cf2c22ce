"""A page as blocks of text, and which of them belong to its article."""

import itertools
import re
from dataclasses import dataclass, field
from typing import Any

from chronoglot.model.text.shapes import ends_a_sentence
from chronoglot.model.text.words import length_in_words
from chronoglot.transforms.readers.records.markup import BLOCKS

_NO_TEXT = frozenset(
    {"head", "script", "style", "noscript", "svg", "template", "select", "figcaption", "button"}
)
_BREAKS = (BLOCKS | {"aside", "nav", "footer", "body"}) - {"td", "th", "dd"}
_HEADINGS = ("h1", "h2", "h3", "h4")
_OF_OTHERS = re.compile(
    r"(?:^|[\s_-])(?:related|recommend\w*|teasers?|popular|trending|most-?read|more-?(?:stories|news)"
    r"|read-?(?:more|next|also)|see-?also|latest|recent\w*|sidebar|comments?-?(?:list|area|body|meta)"
    r"|kommentare|commentaires|comentarios|ticker|breaking|promo|caption|prev(?:ious)?|next)(?=$|[\s_-])"
    r"|(?:^|\s)comments?(?=$|\s|-\d)",
    re.IGNORECASE,
)
_OF_THE_SITE = re.compile(
    r"(?:^|[\s_-])(?:masthead|banner|top-?bar|site-?(?:header|date)|today\w*|current-?(?:date|time)"
    r"|clock|weather|navbar|menu)(?=$|[\s_-])|(?:^|\s)header(?=$|\s)",
    re.IGNORECASE,
)
_TIMED = ("datetime", "content", "title", "data-time", "data-timestamp", "data-date", "data-utime")
_OF_A_DATE = re.compile(r"(?i)date|time|publish|updated|modified")
_MOST_LINKS, _LONGEST_TEASER = 6, 400
_SHORTEST_PROSE, _WORDS_OF_A_HEADLINE = 80, 4


@dataclass
class Block:
    owner: Any
    is_foreign: bool
    """Whether it is of another article, a comment, or the site's masthead."""
    text: str = ""
    stamps: list[tuple[str, str]] = field(default_factory=list)
    """Dates in attributes, each with the names of its element."""
    opening: str = ""
    """Its first words, if they are marked as a date."""

    @property
    def is_in_the_sites_foot(self) -> bool:
        around = [self.owner, *self.owner.iterancestors()]
        is_foot = any(
            e.tag == "footer" or "footer" in (e.get("id"), e.get("class")) for e in around
        )
        return is_foot and not any(each.tag in ("article", "main") for each in around)

    @property
    def is_prose(self) -> bool:
        return len(self.text) > _SHORTEST_PROSE / (2 - self.text.isascii()) and ends_a_sentence(
            self.text
        )


@dataclass(frozen=True)
class Outline:
    blocks: list[Block]
    headline: str
    above: list[Block]
    """What stands just above the headline."""
    under: list[Block]
    """What stands between the headline and the body."""
    rest: list[Block]
    """All else that is not foreign."""
    is_one_article: bool
    """Whether the page says so."""


def outline_of(tree: Any) -> Outline:
    headline = _headline(tree)
    blocks = _blocks(tree, headline)
    for block in _masthead(blocks, headline):
        block.is_foreign = True
    own = [block for block in blocks if not block.is_foreign]
    at = next((n for n, block in enumerate(own) if block.owner is headline), None)
    start = 0 if at is None else at + 1
    prose = [n for n in range(start, len(own)) if own[n].is_prose]
    # A summary may come before the byline.
    end = prose[min(len(prose) - 1, 1)] if prose else len(own)
    start = max(0, prose[0] - 3) if at is None and prose else start
    above = own[max(0, at - 3) : at] if at is not None else []
    near = {id(block) for block in (*above, *own[start:end])}
    kind = " ".join(tree.xpath("//meta[@property='og:type']/@content"))
    return Outline(
        blocks,
        _text(headline) if headline is not None else "",
        above,
        own[start:end],
        [block for block in own if id(block) not in near and block.owner is not headline],
        "article" in kind or bool(tree.xpath("//meta[@property='article:published_time']")),
    )


def _masthead(blocks: list[Block], headline: Any) -> list[Block]:
    """What comes before the headline's <article>, or else before the menu above it."""
    before = list(itertools.takewhile(lambda block: block.owner is not headline, blocks))
    if len(before) == len(blocks):
        return []
    if (article := next(headline.iterancestors("article"), None)) is not None:
        return [b for b in before if article not in (b.owner, *b.owner.iterancestors("article"))]
    menus = [n for n, block in enumerate(before) if block.owner.tag == "nav"]
    return before[: menus[0]] if menus else []


def _headline(tree: Any) -> Any:
    """The heading that the page's title repeats. The site's name may be a heading too."""
    titles = tree.xpath("//head/title/text()|//meta[@property='og:title']/@content")
    title = " ".join(" ".join(titles).split()).casefold()
    site = " ".join(tree.xpath("//meta[@property='og:site_name']/@content")).casefold()

    def merit(heading: Any) -> tuple[bool, bool, bool, int]:
        text = _text(heading).casefold()
        leads_home = any(
            re.fullmatch(r"(?:\w+://[^/]+)?/?", h) for h in heading.xpath(".//a/@href|../@href")
        )
        is_a_title = len(text) > 5 and text in title and text != site and not leads_home
        is_main = heading.tag == "h1" and text != site and not leads_home
        is_inside = next(heading.iterancestors("article", "main"), None) is not None
        return is_a_title or is_main, is_a_title, is_main and is_inside, len(text) * is_a_title

    headings = [each for each in tree.iter(*_HEADINGS) if _text(each)]
    best = max(headings, key=merit, default=None)
    return best if best is not None and merit(best)[0] else None


def _blocks(tree: Any, headline: Any) -> list[Block]:
    from lxml import etree

    longest = max(tree.iter("p"), key=lambda each: len(each.text or ""), default=tree)
    centre = longest if headline is None else headline
    around = {centre, *centre.iterancestors(), *tree.iter("body")}
    holders = [each for each in around if each.tag == "article"] or [
        e for e in around if e.tag == "main"
    ]
    blocks, parts = [Block(tree, False)], list[str]()
    foreign: list[Any] = []

    def begin(owner: Any) -> None:
        blocks[-1].text = " ".join("".join(parts).split())
        parts.clear()
        blocks.append(Block(owner, bool(foreign)))

    walk = etree.iterwalk(tree, ("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "end":
            if (ends_foreign := bool(foreign) and foreign[-1] is element) or tag in _BREAKS:
                del foreign[: int(ends_foreign)]
                begin(element if (parent := element.getparent()) is None else parent)
            parts.append(
                f"{' ' * (tag not in ('b', 'i', 'em', 'strong', 'sup'))}{element.tail or ''}"
            )
        elif tag in _NO_TEXT or not isinstance(tag, str):
            walk.skip_subtree()
        else:
            names = " ".join(filter(None, map(element.get, ("class", "id", "itemprop", "role"))))
            if not foreign and element not in around and _is_foreign(element, names, holders):
                foreign.append(element)
                begin(element)
            elif tag in _BREAKS:
                begin(element)
            if tag == "time" or _OF_A_DATE.search(names):
                value = next(filter(None, map(element.get, _TIMED)), "")
                if not value and not len(element) and not any(map(str.strip, parts)):
                    blocks[-1].opening = (element.text or "").strip()
                blocks[-1].stamps.append(
                    (value, f"{names} {'pubdate' * ('pubdate' in element.attrib)}")
                )
            parts.append(element.text or "")
    begin(tree)
    return [each for each in blocks if each.text or any(value for value, _ in each.stamps)]


def _is_foreign(element: Any, names: str, holders: list[Any]) -> bool:
    tag = element.tag
    if tag == "nav" or _OF_OTHERS.search(names):
        return True
    if tag in ("header", "aside", "article") or _OF_THE_SITE.search(names):
        is_inside = any(each in holders for each in element.iterancestors())
        if tag == "article":  # The headline may stand above the one article that is the page's.
            is_another = any(each.tag == "article" for each in holders)
            return (is_another and not is_inside) or _is_a_teaser(element)
        if not is_inside:
            return True
    return tag in ("li", "div", "section", "aside", "a", "tr", "p") and _is_a_teaser(element)


def _is_a_teaser(element: Any) -> bool:
    """Whether it is little more than a link with a headline in it."""
    links = list(itertools.islice(element.iterfind(".//a[@href]"), _MOST_LINKS + 1))
    if not 0 < len(links) <= _MOST_LINKS or len(text := _text(element)) > _LONGEST_TEASER:
        return False
    for link in links:
        words = re.sub(r"\S*\d\S*", "", label := _text(link))
        is_a_person = (
            "author" in f"{link.get('href')} {link.get('rel')} {link.get('class')}".lower()
        )
        is_a_heading = (
            link.getparent().tag in _HEADINGS or next(link.iter(*_HEADINGS), None) is not None
        )
        is_long = length_in_words(words) >= _WORDS_OF_A_HEADLINE and len(label) * 3 > len(text)
        if (is_a_heading or is_long) and not is_a_person and link.get("rel") != "bookmark":
            return True
    return False


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())
