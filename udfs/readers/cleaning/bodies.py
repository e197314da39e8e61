"""The bytes of a captured HTTP response. Crawlers often decode a body and keep its headers, so the bytes decide."""

import re
import zlib
from collections.abc import Callable

import brotli

from ..rows import ReadError, too_large
from ..streams import Stream

_CHUNK = re.compile(rb"(?:\r?\n)?([\da-fA-F]{1,8}) *(?:;[^\r\n]*)?\r?\n")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def decoded_body(data: bytes, encodings: str, limit: int) -> tuple[bytes, bool]:
    """Return a body without the `encodings` that it still has, and whether it is whole."""
    data, is_whole = _dechunked(data, "chunked" in encodings)
    for _ in range(2):  # Some servers compress twice.
        if data.startswith(b"\x1f\x8b"):
            data, has_end = _inflated(data, limit, 16 + zlib.MAX_WBITS)
            is_whole &= has_end
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        data = Stream("", iter([data]), limit).read()
    elif "deflate" in encodings:
        window = zlib.MAX_WBITS if data[:1] == b"x" else -zlib.MAX_WBITS
        data, has_end = _unless_plain(data, lambda: _inflated(data, limit, window))
        is_whole &= has_end
    elif re.search(r"\bbr\b", encodings):
        data, has_end = _unless_plain(data, lambda: _unbrotlied(data, limit))
        is_whole &= has_end
    if len(data) > limit:
        raise ReadError(too_large(limit))
    return data, is_whole


def _dechunked(data: bytes, is_declared: bool) -> tuple[bytes, bool]:
    chunks: list[bytes] = []
    at = 0
    while size_line := _CHUNK.match(data, at):
        start, size = size_line.end(), int(size_line[1], 16)
        if not size:
            return (b"".join(chunks), True) if chunks or len(data) < 8 else (data, True)
        chunks.append(data[start : (at := start + size)])
    # A text may begin with a number, but then no other follows at that distance.
    is_cut = is_declared and chunks and at + 10 > len(data) and data[:12].partition(b"\n")[0].endswith(b"\r")
    return (b"".join(chunks), False) if is_cut else (data, True)


def _inflated(data: bytes, limit: int, window: int) -> tuple[bytes, bool]:
    inflater = zlib.decompressobj(window)
    return inflater.decompress(data, limit + 1), inflater.eof


def _unbrotlied(data: bytes, limit: int) -> tuple[bytes, bool]:
    decompressor = brotli.Decompressor()
    return decompressor.process(data, output_buffer_limit=limit + 1), decompressor.is_finished()


def _unless_plain(data: bytes, decode: Callable[[], tuple[bytes, bool]]) -> tuple[bytes, bool]:
    """Deflate and Brotli have no magic number, so text that they do not decode to an end is taken as it is."""
    is_plain = data.startswith(b"%PDF-") or not _BINARY.search(data[:1024])
    try:
        decoded, has_end = decode()
    except (zlib.error, brotli.error):
        if not is_plain:
            raise
        return data, True
    return (data, True) if is_plain and not has_end else (decoded, has_end)
