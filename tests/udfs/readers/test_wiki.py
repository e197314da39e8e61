import bz2
from html import escape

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
