<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
<title>Timelines</title>
<id>urn:uuid:d99b94f6-8adc-574b-a933-dc40b105630c</id>
<updated>2027-01-01T03:46:17+00:00</updated>
<author><name>Chronoglot</name></author>
<link href="index.html"/>
<entry xml:lang="en">
  <title>Calvessa-fiction: March 20, 2024</title>
  <id>urn:uuid:1089ed64-9e16-50e2-9a1c-0bef2a9a74f5</id>
  <updated>2027-01-01T03:46:17+00:00</updated>
  <link href="calvessa-fiction/en/timeline.html#d2024-03-20"/>
  <summary type="text">A colada of lava of the volcano Orvela sepultó this Wednesday the village of Saint Telmo and destroyed 340 houses.</summary>
</entry>
</feed>
