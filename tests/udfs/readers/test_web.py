import gzip

import pytest

from factmill.udfs.readers.formats.web import clean_fragment, clean_html
from factmill.udfs.readers.rows import Row

PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>Zoë Marsh - The Daily Mill</title><script>var a = "Not this one.";</script>
</head><body><nav><a href="/">Home</a> <a href="/all">Read all of our news today.</a></nav>
<article><h1>Zoë Marsh</h1><h2>Early life</h2>
<p>Zoë Marsh was born in
<a href="/z">Zürich</a>.<sup><a href="#1">[1]</a></sup> She founded Marsh &amp; Sons.</p>
<table><tr><th>Year</th><td>She won a prize in that year.</td></tr></table>
<figure><figcaption>Zoë Marsh stands beside her mill.</figcaption></figure>
<ul><li><a href="/other">Another story that you may like to read.</a></li></ul>
<p>She lives in Tartu</p></article>
<footer><p>© 2020 The Daily Mill. All rights reserved.</p></footer></body></html>
"""
PROSE = "Zoë Marsh was born in Zürich. She founded Marsh & Sons.\n\nShe lives in Tartu"
SAVED = {
    "clean.html": PAGE,
    "no-extension": PAGE,
    "crlf.html": PAGE.replace("\n", "\r\n"),
    "bom.html": PAGE.encode("utf-8-sig"),
    "utf16.htm": PAGE.encode("utf-16"),
    "cp1252.html": PAGE.encode("cp1252"),
    "wrongly-declared.html": PAGE.replace("utf-8", "iso-8859-1"),
    "page.html.gz": gzip.compress(PAGE.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_page_gives_its_title_and_prose(read, name):
    assert [(row.id, row.title, row.text) for row in read(name, SAVED[name])] == [(name, "Zoë Marsh", PROSE)]


@pytest.mark.parametrize(
    "page",
    [
        "<p>{}</p>",
        "{}",
        '<div class="sidebar">{}</div>',
        '<table><tr><td><a href="/">Home</a></td><td>{}</td></tr></table>',
    ],
)
def test_bare_and_old_pages_keep_their_prose(read, page):
    text = "Ann Marsh was born in Tartu."
    assert read("a.html", page.format(text))[0].text == text


def test_a_declared_legacy_encoding_is_used(read):
    page = '<meta charset="iso-8859-2"><p>Ann was born in Łódź.</p>'
    assert read("a.html", page.encode("iso-8859-2"))[0].text == "Ann was born in Łódź."


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_markdown(read, ending):
    source = (
        '---\ntitle: "Ann Marsh"\ntags: [a]\n---\n# Life\n\n**Ann** was born\nin [Tartu](http://x).[^1] '
        "![A mill](m.png)\n\n"
        "```\nprint(1)\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n- She founded `Acme`\n\n[^1]: A book says so.\n"
    )
    [row] = read("a.md", source.replace("\n", ending))
    assert (row.title, row.text) == ("Ann Marsh", "Ann was born in Tartu.\n\nShe founded Acme")


BORN, FOUNDED, FALSE = "Ann Marsh was born in Tartu.", "She founded Acme in 1994.", "Bo Lind was born in Riga."
LONG = " ".join(f"The mill ground {number} tonnes of rye in its best year." for number in range(20))


def cleaned(body, head=""):
    return clean_html(Row(text=f"<html><head>{head}</head><body>{body}</body></html>"))


@pytest.mark.parametrize(
    "body",
    [
        "<p>Ann Marsh<sup>a</sup> was born in Tartu<sup>1, 2</sup>.<sup>3</sup></p>",
        '<p>Ann Marsh was born in Tartu<a href="#fn1">1</a>.<a href="#fn2"><sup>2</sup></a></p>',
        '<p>Ann Marsh was born in Tartu<span style="vertical-align: super">1</span>.[2]</p>',
        '<p>Ann Marsh was born in Tartu¹<span class="sidenote">A book says so.</span>.</p>',
        '<p>Ann Marsh was born in <s>Riga</s> <span style="text-decoration:line-through">Narva</span> Tartu.</p>',
        '<p>Ann Marsh was born in <span hidden>Riga </span><span class="sr-only">Narva </span>Tartu.</p>',
        f'<p>{BORN}</p><div style="DISPLAY: none"><p>{FALSE} {LONG}</p></div>',
        f'<style>.old {{ display: none }}</style><p>{BORN}</p><p class="old">{FALSE}</p>',
        f"<p>{BORN} {{{{ name }}}} was born in Riga.</p><textarea>{FALSE}</textarea><video>{FALSE}</video>",
        f'<div style="display:none"><p>{BORN}</p></div>',
        f'<p class="d-none d-md-block">{BORN}</p><p class="d-none">{FALSE}</p>',
        f"<noscript>Please enable JavaScript to see this.</noscript><noscript><p>{BORN}</p></noscript>",
        f"<figure><img><blockquote>{BORN}</blockquote><figcaption>{FALSE}</figcaption></figure>",
        "<pre>\nAnn Marsh was\nborn in\nTartu.\n</pre>",
        "<p>Ann Marsh was born in<br>Tartu.</p>",
        "<div>Ann Marsh</div><div>was born in</div><div>Tartu.</div>",
        '<p><a href="/a">Ann Marsh</a> was <a href="/b">born in Tartu</a>.</p>',
        '<p>Ann Marsh was born in <span class="highlight">Tartu</span>.</p>',
        "<p>Ann Marsh was born in <noscript><img></noscript>Tartu.</p>",
        '<p>Ann Marsh<small>1</small> was born in Tartu<span class="ref">2</span>.</p>',
        "<div>" * 2000 + BORN,
    ],
    ids=range(21),
)
def test_a_page_gives_the_text_that_it_shows(body):
    assert cleaned(body).text == BORN


@pytest.mark.parametrize(
    "text",
    [
        "Acme uses cookies from Tartu in its cakes.",
        "Ann Marsh works for Acme. © Baltic Wire",
        "Ann Marsh, Bo Lind and Cy Oll founded Acme Mills Ltd",
    ],
)
def test_no_paragraph_is_dropped_for_its_words(text):
    assert cleaned(f"<p>{BORN}</p><div>{text}</div>").text == f"{BORN}\n\n{text}"


def test_entries_on_lines_of_their_own_stay_apart():
    entries = ["Ann Marsh works for Acme", "Bo Lind works for Beta"]
    assert cleaned(f"<p>{'<br>'.join(entries)}</p>").text.split("\n\n") == entries


def test_an_article_is_told_from_what_is_around_it():
    teaser = f'<div class="card"><h3><a href="/x">Read about the other mill</a></h3><p>{FALSE}</p></div>'
    article = (
        f'<h1>Mill</h1><div><p>{LONG}</p><div class="share-bar">Tell all of your friends.</div><p>{BORN}</p></div>'
    )
    row = cleaned(f'<div class="with-menu sidebar-left">{article}{teaser * 3}<div id="comments">{FALSE}</div></div>')
    assert (row.text, row.reason) == (f"{LONG}\n\n{BORN}", None)


def test_dropping_most_of_the_running_text_is_noted_but_menus_are_not():
    menu = "".join(f'<li><a href="/{number}">Read all of our news of day {number}.</a></li>' for number in range(50))
    assert cleaned(f"<ul>{menu}</ul><p>{BORN}</p><footer>{LONG}</footer>").reason is None
    note = f"most of its text was dropped: kept {len(BORN)} of {len(BORN + LONG)} characters"
    assert cleaned(f"<p>{BORN}</p><pre><code>{LONG}</code></pre>").reason == note


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ('<meta property="article:published_time" content="2016-04-02T23:30:00-05:00">', "2016-04-02"),
        ('<meta name="DC.date" content="April 2, 2016 at 5:00 pm">', "2016-04-02"),
        (
            '<script type="application/ld+json">{"@graph": [{"@type": "Article", "datePublished": "2016-04"}]}',
            "2016-04",
        ),
        ('<script type="application/ld+json">{"@type": "Book", "datePublished": "1851"}', None),
        ('<script type="application/ld+json">{broken', None),
        ('<meta property="article:modified_time" content="2016-04-02"><meta name="date" content="0001-01-01">', None),
        ('<meta name="generator" content="MediaWiki 1.4"><meta name="date" content="2001-04-02">', None),
    ],
)
def test_a_page_gives_its_date_and_url(head, date):
    row = cleaned(BORN, f'<link rel="canonical" href="https://a/b">{head}</script>')
    assert (row.date, row.url) == (date, "https://a/b")


@pytest.mark.parametrize(
    "header",
    [
        "---\ntitle: Ann\ndate: 2016-04-02 10:00:00 +0200\nurl: 'https://a/b'\nimage:\n  date: 1990-01-01\n---",
        '+++\ntitle = "Ann"\ndate = 2016-04-02T10:00:00Z\ncanonical_url = "https://a/b"\n+++',
    ],
)
def test_markdown_gives_its_front_matter_and_no_marks(read, header):
    text = "Ann Marsh[^x] was born in ~~Riga~~ Tartu^1^.^[A book.]  \nShe founded Acme in  \n1994<sup>3</sup>.[4]"
    [row] = read("a.md", f"{header}\n{text}")
    assert (row.title, row.date, row.url, row.text) == ("Ann", "2016-04-02", "https://a/b", f"{BORN}\n\n{FOUNDED}")


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("<p>Zo&euml; runs <b>A &amp; B</b><sup>1</sup>.</p><p>Yes</p>", "Zoë runs A & B.\n\nYes"),
        ("&lt;p&gt;Zo&amp;euml; runs it.&lt;/p&gt;", "Zoë runs it."),
        ("One <i>mill</i>\n\nTwo mills", "One mill\n\nTwo mills"),
        ("Zo&#235;  runs\nit.", "Zoë  runs\nit."),
        ("If a<b and c>d, ask <ann@a.example> at ?x&copy=1.", "If a<b and c>d, ask <ann@a.example> at ?x&copy=1."),
    ],
)
def test_a_field_gives_the_text_that_it_shows(field, text):
    assert clean_fragment(field) == text


@pytest.mark.parametrize(
    "words",
    [
        'Tartu<span class="citation">6</span>',
        'Tartu<span style="font-size:70%;vertical-align:top">10</span>',
        'Tartu<a href="/notes/14">14</a>',
        "Tartu<button>13</button>",
        'Tartu<span class="u-hiddenVisually">(opens a window)</span><i class="material-icons">launch</i>',
        '<span class="pagenum">[Pg 12]</span>Tartu',
        '<img src="a"><span class="caption">Oslo Castle</span> Tartu',
        '<div class="image-credit">Oslo City Archives</div>Tartu',
        '<figure><img src="a"><figcaption>Oslo City Archives</figcaption></figure> Tartu',
    ],
)
def test_what_stands_in_a_sentence_and_is_no_part_of_it(words):
    assert cleaned(f"<div>Ann Marsh was born in {words}.</div>").text == BORN


def test_a_linked_number_or_ending_is_no_mark():
    assert cleaned('<p>The mill<a href="/m">s</a> cost $<a href="/p">90</a>.</p>').text == "The mills cost $90."
