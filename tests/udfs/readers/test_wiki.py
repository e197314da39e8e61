import bz2
from html import escape

import pytest

from factmill.udfs.readers.cleaning.wikitext import clean_wikitext
from factmill.udfs.readers.rows import Row

WIKITEXT = """{{Infobox person
| name = Ann Marsh
| spouse = [[Bo Marsh]]
}}
[[File:Ann.jpg|thumb|Ann in [[Tartu]] in 1990.]]
'''Ann Marsh''' ({{IPAc-en|æ|n}}; born {{birth date|1950|3|4}}) is an [[Estonia]]n [[Miller (trade)|miller]].<ref
name="a">{{cite book|title=Mills}}</ref> She lives {{convert|5|km|mi}}&nbsp;from [http://x Tartu].<ref name="a" />
<!-- A note for editors. -->
== Work ==
{| class="wikitable"
|-
| 1990 || She won a prize in that year.
|}
* [[Acme]]
* She founded ''Acme'' in 1990.

== References ==
* A book that says all of this.
[[Category:Millers]]
"""
PROSE = "Ann Marsh (born 4 March 1950) is an Estonian miller. She lives 5 km from Tartu.\n\nShe founded Acme in 1990."


def page(id, title, *texts, ns=0, extra=""):
    revisions = "".join(f"<revision><id>99</id><text>{escape(text)}</text></revision>" for text in texts)
    return f"<page><title>{title}</title><ns>{ns}</ns><id>{id}</id>{extra}{revisions}</page>\n"


DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><sitename>W</sitename></siteinfo>\n'
    + page(1, "Ann Marsh", "An older text.", WIKITEXT)
    + page(2, "A. Marsh", "#REDIRECT [[Ann Marsh]]", extra='<redirect title="Ann Marsh" />')
    + page(3, "Talk:Ann Marsh", "I think that she was born in Riga.", ns=1)
    + page(4, "Bo Marsh", "Bo Marsh is a baker.")
    + "</mediawiki>"
)
DOCS = """<doc id="1" url="http://w?curid=1" title="Marsh &amp; "Sons"">
Marsh &amp; "Sons"

It is a mill () in [[Tartu|the town]].<br>It opened in 1990.
| date = 1990 }}
Its output is < 5 tonnes.
</doc>
<doc id="2" url="http://w?curid=2" title="Empty">
Empty
</doc>
"""


def test_a_dump_gives_its_articles_newest_prose(read):
    assert [(row.id, row.title, row.text or row.reason) for row in read("dump.bz2", bz2.compress(DUMP.encode()))] == [
        ("1", "Ann Marsh", PROSE),
        ("2", "A. Marsh", "a redirect"),
        ("3", "Talk:Ann Marsh", "not an article"),
        ("4", "Bo Marsh", "Bo Marsh is a baker."),
    ]


def test_a_damaged_dump_keeps_what_came_before(read):
    for damaged, cause in (DUMP[:-60], "truncated"), (DUMP.replace("a baker", "<<"), "not valid XML"):
        first, *_, last = read("dump.xml", damaged)
        assert first.text == PROSE
        assert (last.outcome, last.position) == ("unreadable", "after page 3") and cause in last.reason


def test_wikiextractor(read):
    assert [(row.id, row.title, row.text or row.reason) for row in read("wiki_00", DOCS)] == [
        ("1", 'Marsh & "Sons"', "It is a mill in the town. It opened in 1990.\n\nIts output is < 5 tonnes."),
        ("2", "Empty", "no text"),
    ]


def test_an_unclosed_doc_loses_nothing_else(read):
    rows = read("wiki_00", DOCS.replace("</doc>\n", "", 1) + DOCS[:-8])
    assert [row.outcome for row in rows] == ["rejected", "skipped", "document", "unreadable"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("The ''Acme'''s crew and the ''Beta'''s met '''Bo''''s son.", "The Acme's crew and the Beta's met Bo's son."),
        ("The ''Atlas''' crew sailed.", "The Atlas' crew sailed."),
        ("'''''Acme''''' and ''A''<ref>x</ref>''B'' sailed.", "Acme and AB sailed."),
        ("{{w|Ann Marsh}} founded {{W|Acme Mills|Acme}} in {{nowrap|1=Tartu}}.", "Ann Marsh founded Acme in Tartu."),
        (
            "Ann made [[CSI: Miami]] in [[w:Tartu]] and [[Riga (city)|]].[[de:Ann]]",
            "Ann made CSI: Miami in Tartu and Riga.",
        ),
        ("It is {{convert|6|ft|2|in|m}} by {{cvt|5|to(-)|7|km2|0}}.", "It is 6 ft 2 in by 5 to 7 km²."),
        ("It is {{convert|3|e6acre|km2}} or 2{{frac|1|2}} farms.", "It is 3 million acre or 2 1/2 farms."),
        ("It is {{val|1.2|e=6|u=kg}} or {{val|5|e=-19}}.", "It is 1,200,000 kg or 5×10⁻¹⁹."),
        ("Tartu<sup>1</sup> had 5 km<sup>2</sup> in <s>1993</s> 1994{{sup|3}}.", "Tartu had 5 km² in 1994."),
        ("Ann sang. Dr. Bo was born in {{odd|x}} near St. Ives. Cy sang.", "Ann sang. Cy sang."),
        ("Ann sang. {{odd|x}} was born in Riga. It is <math>\\pi</math> long.", "Ann sang."),
        ("Ann ({{odd|x}}; born 1950) sang{{odd}} it ({{odd}}).{{odd}} Bo sang.", "Ann (born 1950) sang it. Bo sang."),
        ("{{odd}}\n{{odd}}Ann sang {{sfn|A}} well {{odd|date=May}} too.\n{{odd}}", "Ann sang well too."),
    ],
)
def test_wikitext_gives_whole_sentences_as_they_are_shown(source, text):
    assert clean_wikitext(Row(text=source)).text == text


def test_losing_most_sentences_is_noted():
    row = clean_wikitext(Row(text="Ann sang. " + "Bo was born in {{odd}} long ago. " * 20))
    assert row.text == "Ann sang." and row.reason.startswith("most of its text was dropped: kept 9 of ")


def test_only_a_dateline_dates_a_wiki_page(read):
    revised = page(1, "A", "Ann sang.").replace("<id>99</id>", "<timestamp>2020-01-02T03:04:05Z</timestamp>")
    rows = read("dump.xml", f"<mediawiki>{revised}{page(2, 'B', '{{date|April 2, 2016}}Bo sang.')}</mediawiki>")
    assert [(row.date, row.text) for row in rows] == [(None, "Ann sang."), ("2016-04-02", "Bo sang.")]


def test_wikiextractor_gives_its_url_and_no_sentence_with_a_gap(read):
    text = "Ann sang. It lies at a height of . It is formula_1 long.  was born in Riga. Bo sang."
    [row] = read("wiki_00", f'<doc id="1" url="http://w?curid=1" title="A">\nA\n\n{text}\n</doc>\n')
    assert (row.id, row.url, row.text) == ("1", "http://w?curid=1", "Ann sang. Bo sang.")


@pytest.mark.parametrize("lost", ["{{Firm}} Ltd was founded by Bo.", "Bo was born in {{{1|Oslo}}} in 1950."])
def test_a_sentence_may_lose_its_first_word_or_an_argument(lost):
    source = f"{{{{Taxobox\n|a=b}}}} Ann won. {lost} Cy won.\n\n{lost}"
    assert clean_wikitext(Row(text=source)).text == "Ann won. Cy won."
