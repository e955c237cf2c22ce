"""The dates that a page declares for machines."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_PUBLISHED = re.compile(r"publi(?:sh(?!er)|cation)|pub_?-?date|issued|original|first.?rel|datepost")
_ANY = re.compile(r"(?:^|[\W_])(?:date|created?|creation|timestamp|releasedate)|(?:date|created)$")
_CHANGED = re.compile(r"modifi|updat|revis|last")
_OTHER = re.compile(
    r"expir|valid|event|start|end|access|crawl|cache|generat|render|image|video|build"
)
_ARTICLE = re.compile(r"Article|Posting|Report|Review")
_IN_A_SCRIPT = re.compile(r"""["']datePublished["'] ?: ?["']([^"']{8,40})["']""")


@dataclass
class Metadata:
    published: list[str] = field(default_factory=list)
    undefined: list[str] = field(default_factory=list)
    """Named just "date", which may be the day on which the page was served."""
    changed: list[str] = field(default_factory=list)


def metadata_of(tree: Any, headline: str) -> Metadata:
    found = Metadata()
    for node in _own_nodes(tree, headline):
        for key, some in (("datePublished", found.published), ("dateModified", found.changed)):
            some += [value] if isinstance(value := node.get(key), str) else []
    for meta in tree.iter("meta"):
        names = " ".join(
            filter(None, map(meta.get, ("property", "name", "itemprop", "http-equiv")))
        )
        # In the body, microdata may be another article's. The outline has those.
        is_placed = meta.get("itemprop") and next(meta.iterancestors("body"), None) is not None
        if (
            (value := meta.get("content"))
            and not is_placed
            and not _OTHER.search(name := names.lower())
        ):
            if _CHANGED.search(name):
                found.changed.append(value)
            elif _PUBLISHED.search(name):
                found.published.append(value)
            elif _ANY.search(name):
                found.undefined.append(value)
    scripts = " ".join(tree.xpath("//script[contains(., 'datePublished')]/text()"))
    if len(in_scripts := set(_IN_A_SCRIPT.findall(scripts))) == 1 and "ItemList" not in scripts:
        found.undefined += in_scripts
    return found


def _own_nodes(tree: Any, headline: str) -> list[dict[str, Any]]:
    """The JSON-LD of the page's own article, and then that of the page."""
    nodes = [
        node
        for text in tree.xpath("//script[contains(@type, 'ld+json')]/text()")
        for node in _nodes(text)
    ]
    articles = [node for node in nodes if _ARTICLE.search(str(node.get("@type")))]
    if (
        len({str(node.get("datePublished"))[:10] for node in articles if "datePublished" in node})
        > 1
    ):
        start = headline[:30].casefold()
        articles = [
            node for node in articles if start and start in str(node.get("headline")).casefold()
        ]
    return articles + [node for node in nodes if "Page" in str(node.get("@type"))]


def _nodes(text: str) -> Iterator[dict[str, Any]]:
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(text, strict=False)
        for top in value if isinstance(value, list) else [value]:
            if isinstance(top, dict):
                graph = top.get("@graph")
                inner = [top, top.get("mainEntity"), *(graph if isinstance(graph, list) else ())]
                yield from (each for each in inner if isinstance(each, dict))
