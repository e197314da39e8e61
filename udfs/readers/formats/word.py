"""Word files."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any
from zipfile import ZipFile

from lxml import etree

from factmill.conf.settings import ReadSettings

from ..cleaning.prose import is_prose, most_dropped, paragraphs, raised_text, unwrapped, without_marks
from ..rows import ReadError, Row, stated_title, too_large
from ..streams import Stream

#: Word stores these names of its own styles in English, whatever its language.
_HEADING = re.compile(r"(?:title|subtitle|heading ?\d)$")
_NOT_PROSE = re.compile(
    r"(?:toc|index) ?(?:\d|heading)|caption|bibliography|table ?of ?figures|(?:source ?|html ?)?code|html ?preformatted"
)
_NOTE_MARK = re.compile(r"(?:foot|end)note ?reference")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")
#: Deleted and moved text, the second copy of a text box, and the reading aids over Japanese words.
_UNSEEN = ("del", "moveFrom", "Fallback", "rt")
_Look = dict[str, str]


def word_rows(stream: Stream, settings: ReadSettings) -> Iterator[Row]:
    """Yield the prose that a .docx file shows, with tracked changes accepted, and then its footnotes."""
    with ZipFile(stream.on_disk()) as archive:

        def part(pattern: str) -> bytes:
            found = next((entry for entry in archive.infolist() if re.fullmatch(pattern, entry.filename)), None)
            if found and found.file_size > stream.limit:
                raise ReadError(too_large(stream.limit))
            return archive.read(found) if found else b"<none/>"

        body, properties = _parsed(part(r"word/document\d*\.xml")), _parsed(part(r"docProps/core\.xml"))
        notes = [_parsed(part(rf"word/{kind}\.xml")) for kind in ("footnotes", "endnotes")]
        styles = _shared_styles(part(r"word/styles\d*\.xml"))
    titles: list[str] = []
    kept: list[str] = []
    shown = 0
    for paragraph in _paragraphs(body, notes):
        names, look = styles.of(paragraph.find("{*}pPr"), "pStyle")
        text = _text(paragraph, styles, look)
        shown += len(text)
        lines = [*map(without_marks, _lines(text))]
        if any(map(_NOT_PROSE.fullmatch, names)):
            continue
        if any(map(_HEADING.match, names)) or look.get("outlineLvl", "9") != "9":
            if not kept and not {"title", "heading 1", "heading1"}.isdisjoint(names[:1]):
                titles.append(" ".join(text.split()))
            # Contracts number their clauses with the styles of headings.
            kept += (line for line in lines if line.endswith(".") and len(line.split()) > 6 and "title" not in names)
        else:
            is_in_box = next(paragraph.iterancestors("{*}tc", "{*}txbxContent"), None) is not None
            kept += (line for line in lines if not is_in_box or is_prose(line, 6))
    title = next(filter(None, titles), properties.findtext("{*}title", ""))
    text = paragraphs(kept)
    yield Row(id=stream.name, title=stated_title(title), text=text, reason=most_dropped(len(text), shown))


def _parsed(part: bytes) -> Any:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def _lines(text: str) -> list[str]:
    """A line break ends a sentence, but in text that was pasted with one after each full line."""
    lines = text.split("\n")
    return unwrapped(lines, by_width=max(map(len, lines)) > 55) if len(lines) > 1 else lines


def _paragraphs(body: Any, notes: list[Any]) -> Iterator[Any]:
    """Yield the paragraphs that are not deleted or a prompt to fill something in. A text box follows its own."""
    for row in body.findall(".//{*}tr/{*}trPr/{*}del"):
        row.getparent().getparent().clear()
    for root in (body, *notes):
        etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _UNSEEN))
        for prompt in root.findall(".//{*}sdtPr/{*}showingPlcHdr"):
            if _value(prompt) not in _OFF:
                prompt.getparent().getparent().clear()
    yield from body.iter("{*}p")
    cited = {(_name(mark), _value(mark, "id")) for mark in body.iter("{*}footnoteReference", "{*}endnoteReference")}
    for note in (note for root in notes for note in root):
        if (f"{_name(note)}Reference", _value(note, "id")) in cited:
            yield from note.iter("{*}p")


class _Styles:
    """What a paragraph or a run inherits."""

    def __init__(self, part: bytes) -> None:
        self._styles = {_value(style, "styleId"): style for style in _parsed(part).iterfind("{*}style")}
        self._inherited: dict[str, tuple[list[str], _Look]] = {}

    def of(self, properties: Any, kind: str) -> tuple[list[str], _Look]:
        """Return the names of a style and of those that it is based on, and the properties that result."""
        own = _look(properties)
        if (key := own.get(kind, "")) not in self._inherited:
            self._inherited[key] = self._inherit(key)
        names, inherited = self._inherited[key]
        return names, inherited | own

    def _inherit(self, key: str) -> tuple[list[str], _Look]:
        names: list[str] = []
        look: _Look = {}
        while key and len(names) < 20:
            style = self._styles.get(key)
            about = _look(style)
            names.append(about.get("name", key).lower())
            if style is not None:
                look = _look(style.find("{*}pPr")) | _look(style.find("{*}rPr")) | look
            key = about.get("basedOn", "")
        return names, look


#: Documents from one template have the same styles, which are often far larger than their text.
_shared_styles = lru_cache(maxsize=2)(_Styles)


def _text(paragraph: Any, styles: _Styles, inherited: _Look) -> str:
    """Return what a paragraph shows, without footnote marks, and with a line break for each of its own."""
    runs = []
    for run in paragraph.iter("{*}r"):
        if next(run.iterancestors("{*}p")) is not paragraph:
            continue
        names, own = styles.of(run.find("{*}rPr"), "rStyle")
        look = inherited | own
        is_hidden = any(look.get(name, "0") not in _OFF for name in ("vanish", "strike", "dstrike"))
        if not is_hidden and not any(name.startswith("placeholder") for name in names):
            is_raised = look.get("vertAlign") == "superscript" or any(map(_NOTE_MARK.match, names))
            runs.append((is_raised, "".join(map(_characters, run))))
    stretches = [
        (is_raised, "".join(text for _, text in group)) for is_raised, group in groupby(runs, lambda run: run[0])
    ]
    text = ""
    for (is_raised, stretch), (_, after) in zip(stretches, [*stretches[1:], (False, "")], strict=False):
        text += raised_text(stretch, text, after) if is_raised else stretch
    return text


def _characters(element: Any) -> str:
    name = _name(element)
    return (element.text or "").replace("\n", " ").replace("\xad", "") if name == "t" else _CHARACTERS.get(name, "")


def _look(properties: Any) -> _Look:
    return {} if properties is None else {_name(element): _value(element) for element in properties}


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, attribute: str = "val") -> str:
    return next((value for name, value in element.items() if name.rpartition("}")[2] == attribute), "")
