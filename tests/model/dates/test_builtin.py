import datetime as dt

import pytest

from chronoglot.model.dates import load_tagger, looks_ahead, month_names

WEDNESDAY = dt.date(2011, 12, 14)


def tag(language, *sentences, published=WEDNESDAY):
    return load_tagger("builtin").tag(sentences, language, published)


def days(language, *sentences, published=WEDNESDAY):
    found = tag(language, *sentences, published=published)
    return " ".join(mention.day.isoformat() for mentions in found for mention in mentions)


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


DATED = """
en | The dam opened on March 3, 2009. | 2009-03-03
en | The dam opened on March 3 , 2009 . | 2009-03-03
en | It opened on the 3rd of March 2009 and shut on Jan. 27. | 2009-03-03 2011-01-27
en | It opened on the first of May. | 2011-05-01
en | The dam burst on Monday. | 2011-12-12
en | The dam will reopen on Monday. | 2011-12-19
en | The mayor said Friday that she will resign. | 2011-12-09
en | The mayor will meet with elected officials Friday. | 2011-12-16
en | The fine will be paid Feb. 14. | 2012-02-14
en | It rained Wednesday, and also last Wednesday. | 2011-12-14 2011-12-07
en | It rained on Monday last week. | 2011-12-05
en | They met on Tuesday, March 1. | 2011-03-01
en | They met on Tuesday -LRB- March 1 -RRB- . | 2011-03-01
en | It rained yesterday and three days ago. | 2011-12-13 2011-12-11
en | It rained the day before yesterday. | 2011-12-12
en | The 25 January revolution will be taught in schools. | 2011-01-25
en | Parties prepared for the 25 January election. | 2012-01-25
en | In 2009, on 3 March, the dam opened. | 2009-03-03
en | The king, who took power in 1981, resigned on February 11. | 2011-02-11
en | It opened on 3 March last year. | 2010-03-03
en | The port was closed on 19 January, 1815 GMT. | 2011-01-19
en | On March 3, 2000 people marched. | 2011-03-03
en | He was held on March 3 and 5 others fled. | 2011-03-03
en | It burst on 28 February 2010; two days later it was dry. | 2010-02-28 2010-03-02
en | Talks ran March 3-5, 2010. | 2010-03-03 2010-03-04 2010-03-05
en | It snowed between 31 December and 2 January 2010. | 2009-12-31 2010-01-01 2010-01-02
en | It was shut from 3 March to 9 June. | 2011-03-03 2011-06-09
en | It was shut from 3 March until 9 June. | 2011-03-03 2011-06-09
en | It rained from Saturday to Monday. | 2011-12-10 2011-12-11 2011-12-12
en | The vote was moved from 3 May to 6 May. | 2011-05-03 2011-05-06
en | Filed 2011-03-04T10:00 and 12/11/11 | 2011-03-04 2011-12-11
en | Filed 25/03/2011; revised 03/26/2011 | 2011-03-25 2011-03-26
es | Hoy , miércoles , dijo que irá mañana por la mañana . | 2011-12-14 2011-12-15
es | Llegó el lunes y volverá el viernes. | 2011-12-12 2011-12-16
es | Ocurrió el pasado 20 de diciembre. | 2010-12-20
es | Votaron los días 3, 4 y 9 de marzo de 2010. | 2010-03-03 2010-03-04 2010-03-09
es | Salió hace dos días y vuelve pasado mañana. | 2011-12-12 2011-12-16
es | Abrió el primero de mayo y cerró el 04/05/2011. | 2011-05-01 2011-05-04
fr | Le 17 février dernier, la ville s'est soulevée. | 2011-02-17
fr | Il est arrivé lundi et repartira vendredi. | 2011-12-12 2011-12-16
fr | Il a parlé aujourd' hui et avant - hier . | 2011-12-14 2011-12-12
fr | Il a plu du 1er au 3 aout 2010. | 2010-08-01 2010-08-02 2010-08-03
it | È successo l' 11 marzo e venerdi' scorso . | 2011-03-11 2011-12-09
it | Partirà lunedì, come deciso tre giorni fa. | 2011-12-19 2011-12-11
de | Am Morgen des 3. Mai 2010 brach der Damm. | 2010-05-03
de | Morgen kommt sie, heute Morgen ging er. | 2011-12-15 2011-12-14
de | Der Rat tagte am Montagabend. | 2011-12-12
de | Das Fest findet am Sonntag statt. | 2011-12-18
de | Er starb am 4.5. und sie am 06.07.2010. | 2011-05-04 2010-07-06
pt | O rio subiu nesta segunda (12) e ontem. | 2011-12-12 2011-12-13
pt | A ponte será aberta na sexta-feira. | 2011-12-16
pt | Caiu em 1º de março de 2010. | 2010-03-01
zh | 去年十一月二十七日，大坝开放。 | 2010-11-27
zh | 一九九七年七月一日和2009年3月3日 | 1997-07-01 2009-03-03
zh | 他上周五抵达，三天前离开，将于下周一返回。 | 2011-12-09 2011-12-11 2011-12-19
zh | 当地时间周一（12日），市长表示。 | 2011-12-12
zh | 会议于11月3日至5日举行了。 | 2011-11-03 2011-11-04 2011-11-05
pt-BR | Caiu ontem. | 2011-12-13
ru | Это было 3 марта 2009 года и 5 мая. | 2009-03-03 2009-05-05
nl | Op 3 maart 2009, en op 04-05-2010. | 2009-03-03 2010-05-04
ja | 2011年3月11日に地震があった。 | 2011-03-11
ko | 2011년 3월 11일에 | 2011-03-11
hu | 2009. március 3. | 2009-03-03
ar | في ٢٥ يناير ٢٠١١ | 2011-01-25
unknown | 2009-03-04 | 2009-03-04
en | They vote on the last Sunday of January. | 2012-01-29
en | It burned ten years ago today, and reopens in two days. | 2001-12-14 2011-12-16
en | It shut on 3 May 2009 and burned on 9 June of the following year. | 2009-05-03 2010-06-09
es | Hoy hace dos años se hundió el puente. | 2009-12-14
fr | Le vote aura lieu le premier dimanche d'avril. | 2012-04-01
fr | Le pont cédait il y a un an aujourd'hui. | 2010-12-14
it | Si voterà la seconda domenica di maggio. | 2012-05-13
pt | A festa será no primeiro sábado de fevereiro. | 2012-02-04
zh | 十年前的今天，选举将于明年5月的第一个星期四举行。 | 2001-12-14 2012-05-03
ar | وصل أمس وسيغادر يوم الجمعة المقبل. | 2011-12-13 2011-12-16
ar | وقع الحادث في الخامس من تشرين الأول/أكتوبر 2010. | 2010-10-05
bg | Той пристигна в понеделник и ще замине утре. | 2011-12-12 2011-12-15
cs | Přijel v sobotu a před třemi dny odjel, 3. 5. 2010. | 2011-12-10 2011-12-11 2010-05-03
da | Han kom i søndags, og mødet skal holdes på fredag. | 2011-12-11 2011-12-16
el | Έφτασε χθες και θα φύγει την Παρασκευή. | 2011-12-13 2011-12-16
fa | زلزله ۵ دی ۱۳۸۲ رخ داد و او دیروز آمد. | 2003-12-26 2011-12-13
fa | او ۲۲ بهمن خواهد آمد. | 2012-02-11
fi | Hän saapui maanantaina, ja silta avattiin 3. toukokuuta 2010. | 2011-12-12 2010-05-03
he | הוא הגיע ביום שני, וב-3 במאי 2010. | 2011-12-12 2010-05-03
hi | वह कल आया था। | 2011-12-13
hi | वह कल आएगा। | 2011-12-15
hu | Hétfőn érkezett, a hidat 2010. május 3-án adták át. | 2011-12-12 2010-05-03
id | Banjir terjadi pada Senin (12/12) dan kemarin. | 2011-12-12 2011-12-13
ja | 首相は12日、来年1月5日に訪米する予定だと述べた。 | 2011-12-12 2012-01-05
ja | 平成7年1月17日に発生し、同月20日に復旧した。 | 1995-01-17 1995-01-20
ja | 1953 年 6 月 19 日に執行された。 | 1953-06-19
ko | 지난 12일 발생했으며, 오는 20일 재개될 예정이다. | 2011-12-12 2011-12-20
nb | Han kom i går og skal reise lørdag. | 2011-12-13 2011-12-17
no | Han kom i går. | 2011-12-13
nl | Hij kwam zondagavond en zal op de eerste maandag van maart stemmen. | 2011-12-11 2012-03-05
pl | Przyjechał w sobotę, a most otwarto 3 maja ubiegłego roku. | 2011-12-10 2010-05-03
ro | A sosit luni și va pleca vineri. | 2011-12-12 2011-12-16
ru | Ровно год назад сегодня, а три дня назад и в прошлую среду. | 2010-12-14 2011-12-11 2011-12-07
sr | Stigao je u subotu, а сутра одлази. | 2011-12-10 2011-12-15
sv | Han kom i måndags och ska resa den 3 januari. | 2011-12-12 2012-01-03
th | เหตุเกิดเมื่อวานนี้ และเมื่อ ๕ ธ.ค. ๒๕๕๓ | 2011-12-13 2010-12-05
tr | Dün geldi ve 3 Ocak'ta gidecek. | 2011-12-13 2012-01-03
uk | Він приїхав у суботу, 10 грудня, і вчора. | 2011-12-10 2011-12-13
vi | Vụ cháy xảy ra hôm thứ Hai, và ngày 3 tháng 5 năm 2010. | 2011-12-12 2010-05-03
sk | Prišiel včera a v pondelok. | 2011-12-13 2011-12-12
lt | Jis atvyko vakar ir pirmadienį. | 2011-12-13 2011-12-12
"""

UNDATED = """
en | Up to 20 may be hurt, and the 3 march on as he sat in the sun.
en | It cost $3.50, rose 12.5%, and ended 6-3, 7-5 or 3-1-10.
en | The wreck lies at 12.10.15 N version 1.2.2011, call 555-12-10-2011.
en | The Sunday Times and USA Today said prayers are held on Fridays and every Monday.
en | Today the town is a museum.
en | In March 2011 and in May 30,000 people left.
en | See example.org/2011/03/04/dam for more.
en | It was dated 30 February 2011.
es | Por la mañana, 3 mar adentro, hoy en día, cierra los lunes.
es | Lo dijo Domingo Pérez en Santo Domingo.
fr | La mer monte chaque lundi, selon le Journal du Dimanche.
fr | Aujourd'hui, la ville est un musée.
it | Ogni sabato in piazza 25 aprile.
de | Guten Morgen, bis heute ist jeden Montag Markt.
en | The bridge was built in three days, the third repair in ten days.
en | It is on 6 October Street (Letters, March 8, 2009).
fr | Il habite rue du 8 Mai.
es | Chocaron en la avenida 9 de Julio.
pl | Mieszka przy ulicy 3 Maja.
ru | Окружающей среды не жалко.
ja | 3日間で1日に2回。
hi | वह निकल गया।
vi | Đây là lần thứ hai.
pt | Na segunda volta, a quarta maior cidade.
zh | 日本每周五说明天气，3日内发射火星-17号。
"""

OUTLOOK = """
en | The council will vote on Monday. | yes
en | The bridge is expected to reopen, officials said. | yes
en | The mayor, who won in 2005, is due to speak. | yes
en | If the river rose again, the town will flood. | yes
en | Mayor to visit flooded town | yes
en | The mayor announced that she will resign. | no
en | "We will rebuild," the mayor said. | no
en | The actor Will Stone opened the bridge. | no
es | El consejo votará el lunes. | yes
es | La alcaldesa anunció que dimitirá. | no
fr | Le conseil devrait voter lundi. | yes
fr | La maire a annoncé qu'elle partira. | no
it | Il consiglio voterà lunedì. | yes
it | Il sindaco ha annunciato che partirà. | no
de | Der Rat wird am Montag abstimmen. | yes
de | Die Brücke wird seit Montag gebaut. | no
de | Der Rat kündigte an, er werde abstimmen. | no
pt | O conselho vai votar amanhã. | yes
pt | A prefeita anunciou que sairá. | no
zh | 议会将于周一投票。 | yes
zh | 市长宣布她将于周一辞职。 | no
ru | Совет проголосует. | yes
sw | Baraza litapiga kura. | no
"""


@pytest.mark.parametrize(("language", "sentence", "expected"), rows(DATED))
def test_days(language, sentence, expected):
    assert days(language, sentence) == expected


@pytest.mark.parametrize(("language", "sentence"), rows(UNDATED))
def test_lookalikes_are_not_days(language, sentence):
    assert days(language, sentence) == ""


@pytest.mark.parametrize(("language", "sentence", "expected"), rows(OUTLOOK))
def test_looks_ahead(language, sentence, expected):
    assert looks_ahead(sentence, language) == (expected == "yes")


def test_spans_and_kinds():
    sentence = "İzmir shook yesterday, on Monday, then on 3 May and from 1 to 2 June."
    assert [(sentence[m.start : m.end], m.kind) for m in tag("en", sentence)[0]] == [
        ("yesterday", "relative"),
        ("Monday", "weekday"),
        ("3 May", "explicit"),
        ("1", "range"),
        ("2 June", "range"),
    ]


def test_without_a_publication_day_only_dates_with_a_year_resolve():
    sentence = "Yesterday, or on Monday, he recalled 5 May but not 3 March 2009."
    assert days("en", sentence, published=None) == "2009-03-03"


def test_a_year_stated_earlier_in_the_article_holds():
    found = days("en", "It burst on 3 March 2004.", "Rain fell.", "Nobody forgot 3 March.")
    assert found == "2004-03-03 2004-03-03"


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["2008", "- 3 March: It opens.", "2009", "5 May: It shuts."], "2008-03-03 2009-05-05"),
        (["Nov. 3, 2008: It opens.", "Feb. 5: It shuts."], "2008-11-03 2009-02-05"),
        (["2008", "It shut on 5 May."], "2011-05-05"),
    ],
)
def test_entries_of_a_chronology_take_its_years(sentences, expected):
    assert days("en", *sentences) == expected


def test_a_list_with_no_years_runs_up_to_its_article():
    dates = ["March 21", "June 2", "July 28", "Feb. 5", "April 30", "June 20", "Jan. 1"]
    found = days(
        "en", *(f"{each}: A soldier died." for each in dates), published=dt.date(2011, 5, 2)
    )
    assert [each[:4] for each in found.split()] == ["2009"] * 3 + ["2010"] * 3 + ["2011"]


def test_a_note_still_dates_an_article_that_has_no_day():
    assert days("en", "Last updated: 3 March 2011", published=None) == "2011-03-03"
    assert days("en", "Last updated: 3 March 2011") == ""


def test_a_dateline_far_from_publication_is_not_today():
    assert days("en", "OSLO, May 3 (Wire) -", "It rained today.") == "2011-05-03 2011-12-14"


def test_month_names():
    assert {"january", "jan", "sept"} <= month_names("en")
    assert {"märz", "okt"} <= month_names("de")
    assert {"марта", "янв"} <= month_names("ru")
    assert month_names("unknown") == frozenset()
