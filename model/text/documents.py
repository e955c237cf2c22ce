"""From an article as it was read to a document of marked sentences."""

from chronoglot.model.text.duplicates import content_digest, fingerprint
from chronoglot.model.text.language import detect_language
from chronoglot.model.text.orders import ORDER, places_of_orders
from chronoglot.model.text.refusals import HEADLINE, find_flaw
from chronoglot.model.text.sentences import split_sentences
from chronoglot.model.text.shapes import repaired
from chronoglot.schemas.articles import CLEANED, Article, Document, Sentence

_AN_ORDER = 4


def clean_article(article: Article) -> Document:
    """Split an article into sentences, and mark those that cannot stand in a timeline."""
    language = article.language or detect_language(
        "\n".join(dict.fromkeys((article.title, article.text)))
    )
    title = " ".join(repaired(article.title).split())
    body = split_sentences(repaired(article.text), language)
    if title and split_sentences(title, language) == body:
        body = []
    texts = [title, *body[body[:1] == [title] :]] if title else body
    flaws = [find_flaw(text) for text in texts]
    for place in places_of_orders(texts):
        # What follows an order is what its author wants written.
        flaws[place : place + _AN_ORDER] = [ORDER] * len(flaws[place : place + _AN_ORDER])
    if all(flaws):
        # Where headlines are all that there is, they are the news.
        flaws = ["" if flaw == HEADLINE else flaw for flaw in flaws]
    return Document(
        id=article.id or fingerprint(article),
        topic=article.topic,
        language=language,
        published=article.date,
        title=title,
        url=article.url,
        sentences=tuple(map(Sentence, texts, flaws)),
        digest=content_digest(article),
        steps=(CLEANED,),
        time=article.time,
    )
