"""An invented flood, told on four Mondays of May 2031."""

BROKE = "The dam above the town of Orlu broke on Monday and flooded the whole valley."
BOATS = "Soldiers took two hundred residents of Orlu to a school by boat on Monday."
RESIGNED = "The mayor of Orlu resigned on Monday over the flooding of the valley."
INQUIRY = "A judge opened an inquiry into the Orlu dam and its builder on Monday."
REPAIR = "Engineers began to rebuild the Orlu dam with a loan from the state on Monday."
STRIKE = "Dockers in Brenn went on strike on Monday against the new cranes."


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
            "text": f"{STRIKE if topic == 'strike' else texts[day]}\n({days[:n].count(day)})",
        }
        for n, day in enumerate(days)
    ]


DAM = articles("dam", 5, 5, 5, 5, 12, 12, 12, 19, 19, 26)
