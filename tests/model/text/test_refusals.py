import datetime as dt

import pytest

from chronoglot.model.text.refusals import Line, Stage, refusal

SOUND = dict.fromkeys(["names_day", "clean", "alone", "near_subject"], 1.0)
SOUND |= dict.fromkeys(["weak", "twinned", "off_query", "on_subject", "on_story", "abroad"], 0.0)


def reason(stage, text, language="en", **features):
    line = Line(text, len(text.split()), language, dt.date(2024, 3, 4), SOUND | features)
    return refusal(line, stage)


@pytest.mark.parametrize(
    ("expected", "text", "settings"),
    [
        ("", "Ash closed the port of Lume on Monday.", {}),
        ("", "The mayor announced on Monday that she will resign.", {}),
        ("question", "Was the port closed on Monday?", {}),
        ("foreign", "The port is closed and they have all left for it.", {"language": "es"}),
        ("forecast", "The council will vote on Monday.", {}),
        ("forecast", "El puerto abrirá el lunes.", {"language": "es"}),
        ("another day", "The volcano last erupted in 1984.", {"names_day": 0}),
        ("another day", "The volcano erupted in January.", {"names_day": 0}),
        ("", "The volcano, quiet since 1984, erupted on Monday.", {}),
        ("another year", "The uprising began on 4 March.", {"twinned": 1}),
        ("", "The army attacked Lume on 4 March 2024.", {"twinned": 1}),
    ],
)
def test_what_is_never_shown(expected, text, settings):
    assert reason(Stage.WORDS, text, **settings) == expected


@pytest.mark.parametrize(
    ("expected", "text", "features"),
    [
        ("", "Governor Marenco said “we have failed” as she resigned on Monday.", {}),
        ("quotation", "“The port is closed for good,” Marenco said.", {}),
        ("", "The influenza A virus reached Mexico on Monday.", {}),
        ("run-on", "Flu reaches the port A ship brought it on Monday.", {}),
        ("run-on", "Ash shuts island port The harbour master closed it on Monday.", {}),
        ("another story", "Rovers won the cup on Monday.", {"near_subject": 0}),
        ("", "Ferries left on Monday.", {"near_subject": 0, "on_subject": 1}),
        ("another story", "Rovers won the cup on Monday.", {"on_story": -0.5}),
        ("another story", "Rovers won the cup on Monday.", {"off_query": 1}),
        ("another story", "Peru held a vote on Monday.", {"abroad": 1}),
        ("another story", "Brel resigned.", {"near_subject": 0, "on_subject": 1, "weak": 1}),
        ("back reference", "He left on Monday.", {"alone": 0.2}),
        ("not prose", "Read the main dates below.", {"clean": 0.2}),
        ("weak", "Shopkeepers swept their doorways.", {"weak": 1}),
    ],
)
def test_what_is_shown_only_for_want_of_better(expected, text, features):
    assert reason(Stage.MEANING, text, **features) == expected
