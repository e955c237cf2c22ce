"""The same stories as each database lays them out, a paragraph to a line."""

from support.documents import STORIES

FRENCH_DAYS = {2: "Vendredi 2", 14: "Mercredi 14", 23: "Vendredi 23"}


def _words(body):
    return len(" ".join(body).split())


def nexis(stories=STORIES):
    for number, (title, day, body) in enumerate(stories, 1):
        yield from (f"{number} of {len(stories)} DOCUMENTS", "The Post", f"May {day}, 2031", title)
        yield from ("BYLINE: Ana Ruiz", f"LENGTH: {_words(body)} words", *body)
        yield from ("GRAPHIC: The valley from the air.", "SUBJECT: FLOODS (90%)")
        yield from ("LOAD-DATE: June 1, 2031", "LANGUAGE: ENGLISH", "Copyright 2031 The Post")


def nexis_french(stories=STORIES):
    for number, (title, day, body) in enumerate(stories, 1):
        yield from (f"Document {number} de {len(stories)}", "The Post")
        yield from (f"{FRENCH_DAYS[day]} mai 2031", title, "AUTEUR : Ana Ruiz", "RUBRIQUE: FRANCE")
        yield from (f"LONGUEUR: {_words(body)} mots", "ORIGINE-DEPECHE: Orvela", *body)
        yield from ("SOCIETE: EAUX SA (58%)", "DATE-CHARGEMENT: 1 juin 2031", "LANGUE: ENGLISH")


def nexis_dutch(stories=STORIES):
    for number, (title, day, body) in enumerate(stories, 1):
        yield from (f"{number} van {len(stories)} DOCUMENTEN", "The Post", f"{day} mei 2031", title)
        yield from ("DOOR: Ana Ruiz", "SECTIE: Blz. 3", f"LENGTE: {_words(body)} woorden")
        yield "KERN: Het water staat hoog"
        yield from (*body, "TREFWOORD: WATER", "LAAD-DATUM: 1 juni 2031", "TAAL: ENGLISH")


def nexis_german(stories=STORIES):
    for number, (title, day, body) in enumerate(stories, 1):
        yield from (f"Dokument {number} von {len(stories)}", "The Post", f"{day}. Mai 2031", title)
        yield from (f"LÄNGE: {_words(body)} Wörter", *body, "UPDATE: 1. Juni 2031")
        yield "SPRACHE: ENGLISH"


def nexis_uni(stories=STORIES, words=("Length", "Body", "Load-Date", "End of Document")):
    for title, day, body in stories:
        yield from (title, "The Post", f"May {day}, 2031", "Copyright 2031 The Post")
        yield from (f"{words[0]}: {_words(body)} words", words[1], *body)
        yield from ("Graphic", "The valley from the air.", f"{words[2]}: June 1, 2031", words[3])


def nexis_uni_french(stories=STORIES):
    return nexis_uni(stories, ("Longueur", "Corps", "Date de chargement", "Fin du document"))


def nexis_uni_dutch(stories=STORIES):
    return nexis_uni(stories, ("Lengte", "Inhoud", "Laaddatum", "Einde van document"))


def factiva(stories=STORIES):
    for title, day, body in stories:
        yield from ("World News", title, "Ana Ruiz and Tomas Velde-Harkness in Upper Orvela")
        yield from (f"{_words(body) + 9} words", f"{day} May 2031", "The Post", "POST", "English")
        yield from ("Copyright 2031 The Post", *body, f"Document POST0000203105{day:02}er5200001")
    yield from ("Search Summary", "Timestamp 9 January 2035 10:02")


def proquest(stories=STORIES, words=("Full text", "Subject", "Title", "Publication date")):
    for title, day, (first, *body) in stories:
        yield from ("_" * 60, title, "Author: Ruiz, Ana", f"{words[0]}: {first}", *body)
        yield from (f"{words[1]}: Floods; Dams", f"{words[2]}: {title}", "Volume: 12")
        yield from (f"{words[3]}: May {day}, 2031", f"ProQuest document ID: 28641{day:02}")
        yield from ("Last updated: 2031-06-01", "Database: Global Newsstream")
    yield from ("_" * 60, "Contact ProQuest", "Database copyright © 2035 ProQuest LLC.")


def proquest_spanish(stories=STORIES):
    return proquest(stories, ("Texto completo", "Materia", "Título", "Fecha de publicación"))


def proquest_with_headings(stories=STORIES):
    for title, day, body in stories:
        yield from (title, "ProQuest document link", "ABSTRACT", "None available.", "FULL TEXT")
        yield from (*body, "DETAILS", "Publication title: The Post; Orvela")
        yield from (f"Publication date: May {day}, 2031", f"ProQuest document ID: 28641{day:02}")
        yield from ("Database: Global Newsstream", "LINKS", "Find it at the library")
        yield "Database copyright © 2035 ProQuest LLC. All rights reserved."


def europresse(stories=STORIES):
    for title, day, body in stories:
        yield from ("The Post", f"Région, {FRENCH_DAYS[day]} mai 2031 {_words(body)} mots, p. 4")
        yield from (title, "Ana Ruiz", *body, "© 2031 The Post. Tous droits réservés.")
        yield f"news·203105{day:02}·PO·40117"


LAYOUTS = [
    *(nexis, nexis_french, nexis_dutch, nexis_german, nexis_uni, nexis_uni_french, nexis_uni_dutch),
    *(factiva, proquest, proquest_spanish, proquest_with_headings, europresse),
]


def europresse_html(opening="<article>", closing="</article>"):
    articles = (
        f'{opening}<span class="DocPublicationName">The Post, no. 12</span>'
        f'<span class="DocHeader">Friday, May {day}, 2031 66 mots, p. 4</span>'
        f'<p class="titreArticleVisu">{title}</p><div class="docOcurrContainer">'
        f"{''.join(f'<p>{each}</p>' for each in body)}</div>"
        f'<div class="Doc-LegalInfo">© 2031 The Post</div>{closing}\n'
        for title, day, body in STORIES
    )
    return f"<html><head><title>Europresse</title></head><body>{''.join(articles)}</body></html>"


def factiva_xml():
    articles = (
        f"<ppsarticle><article><accessionNo>POST{day}</accessionNo>\n"
        f"<headline><paragraph>{title}</paragraph></headline>\n"
        f"<leadParagraph><paragraph>{body[0]}</paragraph></leadParagraph>\n"
        f"<publicationDate>\n <date>2031-05-{day:02}</date></publicationDate>\n"
        f"<tailParagraphs><paragraph>{body[1]}</paragraph></tailParagraphs></article></ppsarticle>"
        for title, day, body in STORIES
    )
    return f"<?xml version='1.0'?>\n<PPSResponse>{''.join(articles)}</PPSResponse>"


def rss():
    items = (
        f"<item><title>{title}</title><pubDate>{day} May 2031 10:00 +0200</pubDate>\n"
        f"<description><![CDATA[<p>{'</p><p>'.join(body)}</p>]]></description></item>\n"
        for title, day, body in STORIES
    )
    return f"<rss version='2.0'><channel><title>The Post</title>{''.join(items)}</channel></rss>"
