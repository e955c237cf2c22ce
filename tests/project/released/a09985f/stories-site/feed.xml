<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
<title>Timelines</title>
<id>urn:uuid:902cf6e3-846a-5c06-ac0c-bfa9a17170a1</id>
<updated>2027-01-01T03:44:00+00:00</updated>
<author><name>Chronoglot</name></author>
<link href="index.html"/>
</feed>
