<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ wording.language }}">
<title>{{ say("timelines") }}</title>
<id>{{ urn(name) }}</id>
<updated>{{ (items[0][1].time if items else site.stamp.time).isoformat() }}</updated>
<author><name>Chronoglot</name></author>
<link href="index.html"/>
<link rel="self" href="{{ name }}"/>
{% for card, item in items %}
{% set own = wording_of(card.language) %}
<entry xml:lang="{{ card.language }}">
  <title>{{ own.title(card) ~ own.marks.colon ~ own.date(item.day) ~ (own.aside(own.say(item.kind)) if item.kind != "new" else "") }}</title>
  <id>{{ urn(card.topic, card.language, item.day, item.kind, item.time) }}</id>
  <updated>{{ item.time.isoformat() }}</updated>
  <category term="{{ 'removed' if item.kind == 'gone' else item.kind }}"/>
  <link href="{{ card.link }}#{{ 'since' if item.kind == 'gone' else 'd' ~ item.day }}"/>
  <summary type="text">{{ item.text }}</summary>
</entry>
{% endfor %}
</feed>
