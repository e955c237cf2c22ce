"""What `TagDates` does, with no pipeline."""

from chronoglot.model.dates.tagging import find_mentions, with_mentions


def tag_dates(document):
    return with_mentions(document, find_mentions(document, "builtin"))
