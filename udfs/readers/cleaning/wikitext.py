"""The prose of a page of wikitext."""

import re
from calendar import month_name
from collections.abc import Callable

from mwparserfromhell import parse
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from ..rows import Row
from .prose import is_closed, paragraphs

_APPENDIX = re.compile(
    r"^== *(see also|references|notes|footnotes|external links|further reading|notes and references) *== *$",
    re.I | re.M,
)
#: Dropped before parsing, since the parser's time goes by the number of nodes and most of them are in these.
_BULK = re.compile(
    r"<!--.*?-->|<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>|'{2,5}|__[A-Z]+__", re.I | re.S
)
_TABLE = re.compile(r"^[ :]*\{\|.*(?:\n(?![ :]*\{\||\s*\|\}).*)*+\n\s*\|\}", re.M)
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]*\|)?([^\[\]{}|:=\n]*)\]\]")
_HIDDEN_LINK = re.compile(r"\s*(file|image|media|category|[a-z]{2,3}(-[a-z]+)*|simple)\s*:", re.I)
_HIDDEN_TAG = re.compile(
    "ref|references|table|gallery|math|chem|ce|timeline|imagemap|score|syntaxhighlight|source|pre|hiero|graph"
    "|mapframe|includeonly|templatedata"
)
_GAPS = re.compile(r" ?\([\s,;:]*(?:(?:or|and)[\s,;]*)?\)|(?<=\()[\s,;]+|[ ,;]+(?=\))| +(?=[,.;] )")


def _date(values: list[str]) -> str:
    year, month, day = [*values, "", "", ""][:3]
    name = month_name[int(month)] if month.isdecimal() and 1 <= int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0"), name, year)))


def _quantity(values: list[str]) -> str:
    is_range = len(values) > 3 and values[1] in ("-", "–", "to", "and", "or", "by", "x")
    return " ".join(values[: 4 if is_range else 2])


#: The templates that stand for words of a sentence, and how to say each from its unnamed values.
_INLINE: dict[str, Callable[[list[str]], str]] = {
    name: render
    for names, render in (
        ("convert,cvt", _quantity),
        ("birth date,birth date and age,death date,death date and age,start date,end date,date,dts", _date),
        ("oldstyledate", lambda values: ", ".join(values[:2])),
        ("as of", lambda values: f"as of {_date(values)}"),
        ("lang,transl,transliteration,lang-", lambda values: "".join(values[-1:])),
        (
            "nowrap,nobr,small,smaller,sc,em,nihongo,ill,abbr,flag,val,formatnum,quote,blockquote",
            lambda v: "".join(v[:1]),
        ),
        ("circa,c.", lambda values: " ".join(["c.", *values[:1]])),
        ("uss", lambda values: " ".join(["USS", *values[:1]])),
        ("hms", lambda values: " ".join(["HMS", *values[:1]])),
        ("ship", lambda values: " ".join(values[:2])),
        ("us$", lambda values: "".join(["US$", *values[:1]])),
        ("frac", "/".join),
        ("ndash,snd,spnd,spaced ndash,dash", lambda _: " – "),
        ("mdash", lambda _: "—"),
        ("nbsp,space", lambda _: " "),
        ("'s", lambda _: "'s"),
        ("'", lambda _: "'"),
    )
    for name in names.split(",")
}


def clean_wikitext(row: Row) -> Row:
    """Return an article's paragraphs, and those items of its lists that are sentences."""
    source = _BULK.sub("", _APPENDIX.split(row.text or "", maxsplit=1)[0])
    source = _PLAIN_LINK.sub(r"\1", _TABLE.sub("", _TABLE.sub("", source)))
    blocks = re.split(r"\n\s*\n|\n(?=[*#:; |!])", _GAPS.sub("", _plain(parse(source, skip_style_tags=True))))
    return row._replace(text=paragraphs(map(_prose, blocks)), outcome="text")


def _prose(block: str) -> str:
    block = block.strip()
    if not block.startswith(("*", "#", ":", ";", "|", "!", "{|")):
        return block
    item, _, rest = block.partition("\n")
    is_sentence = is_closed(item.rstrip()) and len(item.split()) > 4 and item[0] not in "|!{"
    return f"{item.lstrip('*#:;')} {rest}" if is_sentence else rest


def _plain(code: Wikicode | None) -> str:
    return "" if code is None else "".join(map(_node, code.nodes))


def _node(node: Node) -> str:
    if isinstance(node, Text):
        return node.value
    if isinstance(node, Template):
        name, _, value = str(node.name).strip().lower().replace("_", " ").partition(":")
        render = _INLINE.get("lang-" if name.startswith("lang-") else name)
        values = [value] if value else []
        return render(values + [_plain(p.value).strip() for p in node.params if not p.showkey]) if render else ""
    if isinstance(node, Wikilink):
        return "" if _HIDDEN_LINK.match(str(node.title)) else _plain(node.text or node.title).lstrip(":")
    if isinstance(node, Tag):
        tag = str(node.tag).lower()
        if tag in ("li", "dd", "dt") and node.wiki_markup:
            return node.wiki_markup
        return " " if tag == "br" else "" if _HIDDEN_TAG.fullmatch(tag) else _plain(node.contents)
    if isinstance(node, HTMLEntity):
        return node.normalize()
    if isinstance(node, ExternalLink):
        return _plain(node.title)
    return "\n\n"
