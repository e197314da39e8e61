"""What a PDF's page draws that bears on its text: pictures, backgrounds, and lines that may strike words out."""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium

#: Left, bottom, right and top, in points.
_Bounds = tuple[float, float, float, float]
#: A page with more level lines than this shows a chart or a form.
_MOST_STROKES = 300


def has_picture(page: Any) -> bool:
    return any(page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_IMAGE]))


class Drawing:
    """One pass over a page's objects."""

    def __init__(self, page: Any) -> None:
        self._colour = [ctypes.c_uint() for _ in range(4)]
        #: The left end, right end and height of each thin, level line.
        self.strokes: list[tuple[float, float, float]] = []
        invisible, white, backgrounds = [], [], []
        for at in range(pdfium.FPDFPage_CountObjects(page.raw)):
            drawn = pdfium.FPDFPage_GetObject(page.raw, at)
            kind = pdfium.FPDFPageObj_GetType(drawn)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
                if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
                    invisible.append(drawn)
                elif mode == pdfium.FPDF_TEXTRENDERMODE_FILL and self._is_white(drawn):
                    white.append(drawn)
                continue
            left, bottom, right, top = bounds = _bounds(drawn)
            if kind == pdfium.FPDF_PAGEOBJ_PATH and top - bottom < 2.5 and right - left > 4:
                self.strokes.append((left, right, (top + bottom) / 2))
            elif kind != pdfium.FPDF_PAGEOBJ_PATH or not self._is_white(drawn):
                backgrounds.append(bounds)
        if len(self.strokes) > _MOST_STROKES:
            self.strokes = []
        hidden = [drawn for drawn in white if not _overlaps(_bounds(drawn), backgrounds)]
        if invisible and not has_picture(page):  # Over a picture, it is what OCR read there.
            hidden += invisible
        self._hidden = {ctypes.addressof(drawn.contents) for drawn in hidden}
        self.has_hidden_text = bool(hidden)

    def hides(self, drawn: Any) -> bool:
        """Return whether a text object is invisible, or white on white."""
        return bool(drawn) and ctypes.addressof(drawn.contents) in self._hidden

    def _is_white(self, drawn: Any) -> bool:
        red, green, blue, opacity = self._colour
        has_colour = pdfium.FPDFPageObj_GetFillColor(drawn, red, green, blue, opacity)
        return bool(has_colour) and red.value == green.value == blue.value == 255


def _bounds(drawn: Any) -> _Bounds:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _overlaps(bounds: _Bounds, others: list[_Bounds]) -> bool:
    x, y = (bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2
    return any(left < x < right and bottom < y < top for left, bottom, right, top in others)
