"""An invented flood, told on four Mondays of May 2031."""

BROKE = "The dam above the town of Orlu broke on Monday and flooded the whole valley."
BOATS = "Soldiers took two hundred residents of Orlu to a school by boat on Monday."
RESIGNED = "The mayor of Orlu resigned on Monday over the flooding of the valley."
INQUIRY = "A judge opened an inquiry into the Orlu dam and its builder on Monday."
REPAIR = "Engineers began to rebuild the Orlu dam with a loan from the state on Monday."
STRIKE = "Dockers in Brenn went on strike on Monday against the new cranes."
# Copies share one vote, so further reports have their own words, too curt for fusion to show.
RETOLD = {
    5: [
        "Orlu's dam broke on Monday.",
        "The Orlu dam burst on Monday.",
        "On Monday the dam flooded Orlu.",
        "Orlu was flooded when its dam failed on Monday.",
        "A dam collapse swamped Orlu on Monday.",
    ],
    8: [
        "Soldiers evacuated Orlu on Thursday.",
        "Boats took Orlu residents away on Thursday.",
        "On Thursday soldiers rescued Orlu residents.",
        "The army cleared flooded Orlu on Thursday.",
        "Troops moved hundreds out of Orlu on Thursday.",
        "Orlu was evacuated by boat on Thursday.",
        "On Thursday troops saved Orlu's flood victims.",
    ],
    12: ["Orlu's mayor stepped down on Monday.", "On Monday the Orlu mayor left office."],
    19: [
        "An Orlu dam inquiry opened on Monday.",
        "On Monday a judge began investigating Orlu's dam.",
    ],
    26: [
        "Rebuilding of Orlu's dam began on Monday.",
        "Engineers started Orlu dam repairs on Monday.",
        "On Monday work began to rebuild Orlu's dam.",
        "Builders set to work on a new Orlu dam on Monday.",
        "The state launched Orlu dam reconstruction on Monday.",
        "Crews started restoring the Orlu dam on Monday.",
        "Orlu dam construction got under way on Monday.",
    ],
}


def articles(topic, *days):
    """The more often a day is listed, the higher it ranks."""
    texts = {5: f"{BROKE}\n{BOATS}", 12: RESIGNED, 19: INQUIRY, 26: REPAIR}
    return [
        {
            "id": f"{topic}-{day}-{days[:n].count(day)}",
            "topic": topic,
            "language": "en",
            "date": f"2031-05-{day:02}",
            "url": f"https://example.org/{day}",
            "text": STRIKE
            if topic == "strike"
            else [texts[day], *RETOLD[day]][days[:n].count(day)],
        }
        for n, day in enumerate(days)
    ]


DAM = articles("dam", 5, 5, 5, 5, 12, 12, 12, 19, 19, 26)
