"""The lines of a PDF's page, with their places and type sizes, and without footnote marks.

Asking PDFium about every character would cost more than all else, so most are settled by one question a word.
"""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium

from ..cleaning.prose import raised_text
from .pdf_drawing import Drawing

#: Stands for a character that is taken out, so that the others keep their numbers.
_GONE = "\x1f"
#: PDFium gives this for a hyphen at a line's end, with no line break after it.
_HYPHEN = "\ufffe"
_LINE = re.compile(r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?")
_WORD_END = re.compile(r"(?:[^\W_]|[*∗†‡§¶])(?![^\W_])")
#: Each accent that stands by itself, and the one that combines with a letter.
_ACCENTS = {accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¯˘˙¨˚˝¸˛"}
_ACCENTS |= {"`": "\u0300", "^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "ˇ": "\u030c"}
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_GLUED_NUMBER = re.compile(r"(?<=\S)[0-9]+(?!\w)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
#: A gap of this many type sizes is no space between words, but lies between columns or cells.
_GUTTER = 1.3


@dataclass(slots=True)
class Line:
    """Text on one baseline. Places are in points, and `y` grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    page: int
    #: How many stretches it has with a wide gap between them.
    cells: int = 1
    #: It began with a footnote's mark.
    is_note: bool = False


def page_lines(page: Any, number: int) -> list[Line]:
    """Return a page's lines in reading order."""
    characters = _Characters(page)
    pieces = [*characters.pieces(number)]
    characters.page.close()
    lines = _joined(_by_column(_joined(pieces, _GUTTER)), math.inf)
    for line in lines:
        line.text = " ".join(line.text.split())
    return [line for line in lines if line.text]


class _Characters:
    """A page's characters. Places are turned so that most of the text runs from left to right."""

    def __init__(self, page: Any) -> None:
        self.page = page.get_textpage()
        self._raw, self._matrix = self.page.raw, pdfium.FS_MATRIX()
        self._numbers = [ctypes.c_double() for _ in range(4)]
        self._text = self._read()
        samples = (_WORD_END.search(self._text, len(self._text) * eighth // 8) for eighth in range(8))
        directions = Counter(self._style(found.start())[0] for found in samples if found)
        self._direction = max(directions, key=directions.__getitem__, default=(1, 0))
        self._text = self._as_seen(Drawing(page))
        if _ACCENT.search(self._text):
            self._text = self._with_accents()

    def pieces(self, page: int) -> Iterator[Line]:
        """Yield each stretch of text that has one baseline and no wide gap, but for stamps at an angle."""
        for line in _LINE.finditer(self._text):
            start, end = line.span()
            # A line that is drawn in one go has one baseline, and has no wide gap unless it is long for its letters.
            whole = pdfium.FPDFText_CountRects(self._raw, start, end - start) == 1 and self._piece(start, end, page)
            if whole and whole.right - whole.left < 0.48 * whole.size * len(whole.text):
                yield whole
            else:
                spans = pairwise([start, *self._cuts(start, end), end])
                yield from filter(None, (self._piece(*span, page) for span in spans))

    def _piece(self, start: int, end: int, page: int) -> Line | None:
        text = self._text[start:end]
        first, last = end - len(text.lstrip()), start + len(text.rstrip()) - 1
        middle = _WORD_END.search(self._text, (first + last) // 2, end)
        direction, size = self._style(middle.start() if middle else last)
        if first > last or direction != self._direction:
            return None
        left, y = self._origin(first)
        return Line(_spelled(text), left, self._extent(last)[1], y, size, page)

    def _cuts(self, start: int, end: int) -> Iterator[int]:
        """Yield where the baseline changes or a wide gap ends."""
        origin, text = self._origin, self._text
        x, y = origin(start)
        wide = 0.45 * self._style(start)[1]  # The usual width of a character.
        for word_end in _WORD_END.finditer(text, start + 1, end):
            at = word_end.start()
            word_x, word_y = origin(at)
            if abs(word_y - y) > 0.5:
                for each in range(start + 1, at + 1):
                    if not text[each].isspace() and abs((each_y := origin(each)[1]) - y) > 0.5:
                        yield each
                        y = each_y
            elif word_x - x > (at - start + 1.8) * wide and (space := text.rfind(" ", start, at)) > 0:
                yield space + 1  # If the gap is not so wide after all, the pieces are joined again.
            start, x = at, word_x

    def _read(self) -> str:
        text, count = self.page.get_text_range(errors="surrogatepass"), self.page.count_chars()
        if len(text) != count:  # It leaves out some characters, and joins the halves of others.
            text = "".join(chr(min(pdfium.FPDFText_GetUnicode(self._raw, at), 0x10FFFF)) for at in range(count))
        return text.replace("\x02", _HYPHEN).replace("\0", _GONE)

    def _origin(self, at: int) -> tuple[float, float]:
        x, y, _, _ = self._numbers
        pdfium.FPDFText_GetCharOrigin(self._raw, at, x, y)
        cos, sin = self._direction
        return x.value * cos + y.value * sin, y.value * cos - x.value * sin

    def _extent(self, at: int) -> tuple[float, float]:
        """Return a character's left and right edges."""
        left, right, bottom, top = self._numbers
        pdfium.FPDFText_GetCharBox(self._raw, at, left, right, bottom, top)
        cos, sin = self._direction
        one, other = left.value * cos + bottom.value * sin, right.value * cos + top.value * sin
        return (one, other) if one < other else (other, one)

    def _style(self, at: int) -> tuple[tuple[int, int], float]:
        """Return the direction in which a character is written, and its type size."""
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._raw, at, matrix)
        size = pdfium.FPDFText_GetFontSize(self._raw, at)
        length = math.copysign(math.hypot(matrix.a, matrix.b) or 1, size)
        direction = round(0.6 * matrix.a / length), round(0.6 * matrix.b / length)
        return direction, abs(size * (matrix.a * matrix.d - matrix.b * matrix.c) / length) or 10

    def _as_seen(self, drawing: Drawing) -> str:
        """Return the text without what is hidden or struck out, and with the digits raised that a font draws so."""
        unseen = [at for stroke in drawing.strokes for at in self._struck_out(*stroke)]
        if drawing.has_hidden_text:
            drawn = (pdfium.FPDFText_GetTextObject(self._raw, at) for at in range(len(self._text)))
            unseen += (at for at, each in enumerate(drawn) if drawing.hides(each))
        letters = list(self._text)
        for number in _GLUED_NUMBER.finditer(self._text):
            for at in range(number.end() - 1, number.start() - 1, -1):
                if not self._floats(at):
                    break
                letters[at] = "⁰¹²³⁴⁵⁶⁷⁸⁹"[int(letters[at])]
        for at in unseen:
            letters[at] = letters[at] if letters[at].isspace() else _GONE
        return "".join(letters)

    def _floats(self, at: int) -> bool:
        """Return whether a character's shape lies well above its own baseline."""
        left, right, bottom, top = self._numbers
        pdfium.FPDFText_GetCharBox(self._raw, at, left, right, bottom, top)
        low, height = bottom.value, top.value - bottom.value
        return self._direction == (1, 0) and low - self._origin(at)[1] > 0.4 * height > 0

    def _struck_out(self, left: float, right: float, y: float) -> range:
        """Return the characters that a level line runs through, if it begins and ends with them."""
        first, last = (pdfium.FPDFText_GetCharIndexAtPos(self._raw, x, y, 6, 1) for x in (left + 2, right - 2))
        if not 0 <= first <= last or self._direction != (1, 0):
            return range(0)
        size = self._style(first)[1]
        is_through = all(0.15 < (y - self._origin(at)[1]) / size < 0.5 for at in (first, last))
        return range(first, last + 1) if is_through and "\n" not in self._text[first:last] else range(0)

    def _with_accents(self) -> str:
        """Return the text with each accent that is drawn by itself, as TeX does, put on its letter."""
        letters = list(self._text)
        for accent in _ACCENT.finditer(self._text):
            at = accent.start()
            if (under := self._letter_under(at)) is None:
                continue
            plain = letters[under].replace("ı", "i")
            letters[under], letters[at] = unicodedata.normalize("NFC", plain + _ACCENTS[accent[0]])[0], _GONE
            # PDFium takes the step to an accent and back for a space.
            before = len(self._text[:at].rstrip(" ")) - 1
            after = len(letters) - len(self._text[at + 1 :].lstrip(" "))
            is_inside = before >= 0 and self._text[after : after + 1].strip()
            if is_inside and abs(self._extent(after)[0] - self._extent(before)[1]) < 0.2 * self._style(under)[1]:
                letters[before + 1 : after] = _GONE * (after - before - 1)
        return "".join(letters)

    def _letter_under(self, accent: int) -> int | None:
        middle, y, size = sum(self._extent(accent)) / 2, self._origin(accent)[1], self._style(accent)[1]
        # An accent that is an object of its own comes after the whole run of text that its letter is in.
        for at in (accent + 1, accent + 2, *range(accent - 1, max(accent - 100, -1), -1)):
            if self._text[at : at + 1].isalpha() and at != accent and self._text[at] not in _ACCENTS:
                left, right = self._extent(at)
                if left - 0.05 * size < middle < right + 0.05 * size and abs(self._origin(at)[1] - y) < 0.5 * size:
                    return at
        return None


def _spelled(text: str) -> str:
    text = text.replace(_GONE, "").replace(_HYPHEN, "-")
    return text if text.isascii() else _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _joined(pieces: list[Line], widest_gap: float) -> list[Line]:
    """Join the pieces that follow each other on one line, across gaps of up to this many type sizes."""
    lines: list[Line] = []
    for piece in pieces:
        line = lines[-1] if lines else None
        size = max(line.size, piece.size) if line else 0
        if line and abs(piece.y - line.y) < 0.6 * size and -2 < (piece.left - line.right) / size < widest_gap:
            _extend(line, piece, size)
        elif line and _is_initial(line, piece):
            piece.text, piece.left = line.text.strip() + piece.text, line.left
            lines[-1] = piece
        else:
            lines.append(piece)
    return lines


def _is_initial(letter: Line, line: Line) -> bool:
    """Return whether this is a large first letter, and the line that goes on from it."""
    is_beside = 0 <= line.y - letter.y < letter.size and abs(line.left - letter.right) < 2 * line.size
    return is_beside and letter.size > 1.8 * line.size and len(letter.text.strip()) == 1 and letter.text[0].isupper()


def _extend(line: Line, piece: Line, size: float) -> None:
    gap, rise = (piece.left - line.right) / size, (piece.y - line.y) / size
    text = piece.text
    if rise > 0.15:
        if not (text := raised_text(text, line.text)).strip():
            line.text, line.right = line.text + text, max(line.right, piece.right)
            return
    elif rise < -0.15 and line.size < piece.size and not raised_text(line.text, "", text).strip():
        line.text, line.is_note = "", True
    if piece.size != line.size and len(text) > len(line.text) and (piece.size > line.size or abs(rise) < 0.1):
        line.y, line.size = piece.y, piece.size
    is_apart = gap > 0.2 and text[:1] not in ",.;:)"
    line.text += " " * is_apart + text
    line.right = max(line.right, piece.right)
    line.cells += piece.cells - (gap < _GUTTER)


def _by_column(lines: list[Line]) -> list[Line]:
    """Put in order columns of prose that the file stores row by row, straight across the page."""
    starts = Counter(round(second.left) for first, second in pairwise(lines) if _are_side_by_side(first, second))
    gutters = [x - 2 for x, count in starts.items() if count > 1]
    if not gutters:
        return lines
    ordered: list[Line] = []
    band: list[Line] = []

    def column(line: Line) -> int:
        return sum(line.left > x for x in gutters)

    for line in lines:
        if any(line.left < x < line.right for x in gutters):
            ordered += [*sorted(band, key=column), line]
            band = []
        else:
            band.append(line)
    return [*ordered, *sorted(band, key=column)]


def _are_side_by_side(first: Line, second: Line) -> bool:
    if abs(first.y - second.y) > first.size or second.left < first.right:
        return False
    return all(len(re.findall(r"[^\W\d]{2,}", line.text)) > 2 for line in (first, second))
