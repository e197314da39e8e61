"""The prose of a page of wikitext."""

import re

from mwparserfromhell import parse
from mwparserfromhell.nodes import Argument, ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from ..rows import Row
from .metadata import first_date
from .prose import HOLE, is_closed, raised_text, with_whole_sentences, without_marks
from .templates import template_text

_APPENDIX = re.compile(
    r"^== *(see also|references|notes|footnotes|external links|further reading|notes and references) *== *$",
    re.I | re.M,
)
#: Dropped before parsing, since the parser's time goes by the number of nodes and most of them are in these.
_BULK = re.compile(r"<!--.*?-->|<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>|__[A-Z]+__", re.I | re.S)
_QUOTES = re.compile(r"(''+)")
_TABLE = re.compile(r"^[ :]*\{\|.*(?:\n(?![ :]*\{\||\s*\|\}).*)*+\n\s*\|\}", re.M)
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]*\|)?([^\[\]{}|:=\n]+)\]\]")
_EMBEDDED = re.compile(r"\s*(?:file|image|category)\s*:", re.I)
#: A title begins with a capital, so "CSI: Miami" has no such prefix.
_OTHER_LANGUAGE = re.compile(r"\s*(?:[a-z]{2,3}(?:-[a-z]+)*|simple):")
_OTHER_WIKI = re.compile(r"^\s*:?(?:(?:[a-z]{1,3}|wikt|(?i:w|wikipedia|wiktionary|wikisource|commons)):(?! ))*")
_HIDDEN_TAG = re.compile(
    "ref|references|table|gallery|timeline|imagemap|graph|mapframe|includeonly|templatedata|s|del|strike"
)
_UNREAD_TAG = re.compile("math|chem|ce|score|syntaxhighlight|source|pre|hiero")
_TAG_FORMS = {"br": " ", "sup": "\x02{}\x03", "p": " {} ", "blockquote": " {} "}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|line-through")
_RAISED = re.compile("\x02([^\x02\x03]*)\x03")
_GAPS = re.compile(
    r"\s{0,3}\([\s,;:]*(?:(?:or|and)[\s,;]*)?\)|(?<=\()[\s,;]+|(?<![ ,;])[ ,;]++(?=\))| (?<!  ) *+(?=[,.;](?:\s|$))"
)
#: The line with which Wikinews dates a story.
_DATELINE = re.compile(r"^\{\{[Dd]ate\|(?:1=)?([^{}|]+)\}\}(?= *$|[A-Z{])", re.M)


def clean_wikitext(row: Row) -> Row:
    """Return an article's paragraphs, and those items of its lists that are sentences."""
    source = _APPENDIX.split(row.text or "", maxsplit=1)[0]
    if dateline := _DATELINE.search(source, 0, 300):
        row, source = row._replace(date=first_date([dateline[1]])), source.replace(dateline[0], "", 1)
    # Until the quotes are read, a mark keeps those on either side of a footnote apart.
    source = "\n".join(map(_unstyled, _BULK.sub("\x01", source).split("\n"))).replace("\x01", "")
    source = _PLAIN_LINK.sub(r"\1", _TABLE.sub("", _TABLE.sub("", source)))
    text = _RAISED.sub(_raised, _plain(parse(source, skip_style_tags=True)))
    blocks = re.split(r"\n\s*\n|\n(?=[*#:; |!])", _GAPS.sub("", without_marks(re.sub("[\x02\x03]", "", text))))
    return with_whole_sentences(row, [prose for block in blocks for prose in _prose(block)])


def _unstyled(line: str) -> str:
    """Return a line without the quotes that make bold and italics, but with the apostrophes among them."""
    if "'''" not in line:
        return line.replace("''", "")
    parts = _QUOTES.split(line)
    sizes = {at: len(parts[at]) for at in range(1, len(parts), 2)}
    is_italic = is_bold = False
    for at, size in sizes.items():
        is_possessive = size == 3 and is_italic and not is_bold and re.match(r"s\b", parts[at + 1])
        style = sizes[at] = 2 if is_possessive else 3 if size == 4 else min(size, 5)
        parts[at] = "'" * (size - style)
        is_italic, is_bold = is_italic ^ (style != 3), is_bold ^ (style != 2)
    if is_italic and is_bold:  # As in MediaWiki, one mark of bold is then an apostrophe and a mark of italics.
        after_word = (at for at, style in sizes.items() if style == 3 and parts[at - 1][-1:].strip())
        if apostrophe := next(after_word, None):
            parts[apostrophe] += "'"
    return "".join(parts)


def _raised(found: re.Match[str]) -> str:
    text, (start, end) = found.string, found.span()
    return raised_text(found[1], text[max(0, start - 8) : start], text[end : end + 3])


def _prose(block: str) -> list[str]:
    block = block.strip()
    if not block.startswith(("*", "#", ":", ";", "|", "!", "{|")):
        return [block]
    item, _, rest = block.partition("\n")
    is_sentence = is_closed(item.rstrip(f" {HOLE}")) and len(item.split()) > 3 and item[0] not in "|!{"
    return [item.lstrip("*#:; "), rest] if is_sentence else [rest]


def _plain(code: Wikicode | None) -> str:
    return "" if code is None else "".join(map(_node, code.nodes))


def _node(node: Node) -> str:
    if isinstance(node, Text):
        return node.value
    if isinstance(node, Template):
        return _template(node)
    if isinstance(node, Wikilink):
        return _link(node)
    if isinstance(node, Tag):
        return _tag(node)
    if isinstance(node, HTMLEntity):
        return node.normalize()
    if isinstance(node, ExternalLink):
        return _plain(node.title if node.brackets else node.url)
    return HOLE if isinstance(node, Argument) else "\n\n"


def _template(node: Template) -> str:
    name, _, first = re.sub("(?i)^template:", "", str(node.name).strip()).partition(":")

    def arguments() -> tuple[list[str], dict[str, str]]:
        named = {str(one.name).strip(): _plain(one.value).strip() for one in node.params}
        values = [named.get(str(place), "") for place in range(1, 10)]
        while values and not values[-1]:
            values.pop()
        return [_plain(parse(first)).strip()] if first else values, named

    text = template_text(name.strip().lower().replace("_", " "), arguments)
    is_editors_tag = text == HOLE and node.params and all(one.name.strip() in ("date", "reason") for one in node.params)
    is_box = text == HOLE and "\n" in str(node)
    return "" if is_editors_tag else f"{HOLE}\n" if is_box else text


def _link(node: Wikilink) -> str:
    target, label = _plain(node.title), node.text
    if _EMBEDDED.match(target) or (label is None and _OTHER_LANGUAGE.match(target)):
        return ""
    if label:
        return _plain(label)
    target = _OTHER_WIKI.sub("", target)
    return target if label is None else re.sub(r" \(.*\)$|, .*", "", target)  # [[Tartu (city)|]] shows "Tartu".


def _tag(node: Tag) -> str:
    tag = str(node.tag).lower()
    if tag in ("li", "dd", "dt") and node.wiki_markup:
        return node.wiki_markup
    if _HIDDEN_TAG.fullmatch(tag) or any(_HIDDEN_STYLE.search(str(one)) for one in node.attributes):
        return ""
    if _UNREAD_TAG.fullmatch(tag):
        return str(node.contents) if re.fullmatch(r"[\w.,]{1,12}", str(node.contents)) else HOLE
    return _TAG_FORMS.get(tag, "{}").format(_plain(node.contents))
