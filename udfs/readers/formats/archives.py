"""The files in zip and tar archives, as streams. None is written under its own name."""

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple
from zipfile import ZipFile, ZipInfo

from ..inputs import DELTA_LOG, is_bookkeeping
from ..rows import MB, ReadError, too_large
from ..streams import BLOCK, Stream

#: An archive in an archive in an archive is read, and no deeper one.
MOST_NESTED = 3


class Member(NamedTuple):
    name: str
    #: Its bytes, to be read before the next member is asked for. None for a link or a device.
    blocks: Iterator[bytes] | None


@dataclass
class Allowance:
    """How much one input may unpack to, with all the archives in it."""

    megabytes: int
    used: int = 0

    @property
    def is_spent(self) -> bool:
        return self.used > self.megabytes * MB

    def spend(self, size: int) -> None:
        self.used += size
        if self.is_spent:
            raise ReadError(f"unpacked, it is {too_large(self.megabytes * MB, 'max_archive_mb')}")


def members(stream: Stream, kind: str, allowance: Allowance, depth: int) -> Iterator[Member]:
    """Yield the files of a "zip" or "tar" archive that lies inside `depth` others, as those of a folder are chosen."""
    if depth >= MOST_NESTED:
        raise ReadError(f"archives are nested more than {MOST_NESTED} deep; unpack the outer one")
    for member in {"zip": _zip_members, "tar": _tar_members}[kind](stream, allowance):
        parts = [part for part in member.name.replace("\\", "/").split("/") if part not in ("", ".")]
        if DELTA_LOG in parts:
            raise ReadError("a Delta table in an archive; unpack it")
        if not any(is_bookkeeping(part) for part in parts if part != ".."):
            yield member._replace(name="/".join(parts))


def _zip_members(stream: Stream, allowance: Allowance) -> Iterator[Member]:
    def blocks(entry: ZipInfo) -> Iterator[bytes]:
        if entry.flag_bits & 1:
            raise ReadError("it has a password; pack it without one")
        with archive.open(entry) as file:
            yield from _blocks(file)

    with ZipFile(stream.on_disk()) as archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        allowance.spend(sum(entry.file_size for entry in entries))  # No entry gives more than it states.
        for entry in entries:
            is_link = entry.external_attr >> 28 == 0o12
            yield Member(entry.filename, None if is_link else blocks(entry))


def _tar_members(stream: Stream, allowance: Allowance) -> Iterator[Member]:
    stream.begin_record()  # A header can state any length, and is read whole.
    with tarfile.open(fileobj=stream.raw, mode="r|") as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            allowance.spend(entry.size + tarfile.BLOCKSIZE)
            stream.begin_record(entry.size + stream.limit)
            if not entry.isdir():
                file = archive.extractfile(entry) if entry.isfile() else None
                yield Member(entry.name, _blocks(file) if file else None)
        # The library takes a missing or a damaged header for the end, which is only zeros.
        rest: IO[bytes] = archive.fileobj  # type: ignore[assignment]
        if rest.tell() - archive.offset < tarfile.BLOCKSIZE:
            raise EOFError
        if any(block.strip(b"\0") for block in _blocks(rest)):
            raise ReadError("a damaged tar archive, or several in one file; pack it again")


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK), b"")
