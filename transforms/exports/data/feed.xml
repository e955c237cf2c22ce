<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ wording.language }}">
<title>{{ say("timelines") }}</title>
<id>{{ urn(site.output) }}</id>
<updated>{{ (items[0][1].time if items else site.stamp.time).isoformat() }}</updated>
<author><name>Chronoglot</name></author>
<link href="index.html"/>
{% for card, arrival in items %}
{% set own = wording_of(card.language) %}
<entry xml:lang="{{ card.language }}">
  <title>{{ own.title(card) }}: {{ own.date(arrival.day) }}</title>
  <id>{{ urn(card.topic, card.language, arrival.day) }}</id>
  <updated>{{ arrival.time.isoformat() }}</updated>
  <link href="{{ card.link }}#d{{ arrival.day }}"/>
  <summary type="text">{{ arrival.text or own.say("no_sentence") }}</summary>
</entry>
{% endfor %}
</feed>
