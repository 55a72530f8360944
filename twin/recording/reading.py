"""Reads one MCAP file: by its index or, if it was cut off before that was written, as far as it goes."""

import struct
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from actors.errors import InputError
from twin.recording.header import ENDING, FORMAT, HEADER, Ending, Header

_DAMAGE = (McapError, ZstdError, struct.error, ValueError, LookupError, OverflowError, OSError)
_LARGEST_CHUNK_BYTES = 1 << 28
_RECORD_HEAD_BYTES = 9
_CACHED_CHUNKS = 8  # a player comes back to the same few


class Span(NamedTuple):
    """Where a chunk is, and what it holds."""

    offset: int
    start_ns: int
    end_ns: int
    channels: Collection[int]


@dataclass(slots=True)
class Index:
    """`channels` gives the station and the kind of each. With no `ending`, the file was cut off."""

    spans: list[Span] = field(default_factory=list)
    channels: dict[int, tuple[str, str]] = field(default_factory=dict)
    ending: Ending | None = None

    def note(self, channel: Channel) -> None:
        self.channels[channel.id] = channel.metadata["station"], channel.metadata["kind"]


class Part:
    """`damaged` gathers the chunks that turned out to be unreadable."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged: set[int] = set()
        try:
            with path.open("rb") as file:
                [first] = islice(StreamReader(file, record_size_limit=path.stat().st_size).records, 1, 2)
            if not isinstance(first, Metadata) or first.name != HEADER:
                raise LookupError
            if (found := int(first.metadata["format"])) != FORMAT:
                raise InputError(f"{path} has format {found}, and this ptz-twin reads {FORMAT}: upgrade it")
            self.header = Header.model_validate_json(first.metadata["json"])
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}): check its owner") from None
        except _DAMAGE:
            raise InputError(f"{path} is no recording of ptz-twin's, or is empty: make one with `run --out`") from None

    @cached_property
    def index(self) -> Index:
        with self.path.open("rb") as file:
            with suppress(*_DAMAGE):
                return self._from_summary(file)
            return self._from_scan(file)

    def messages(self, span: Span, keep: bool) -> list[Message]:
        """`keep` is for a chunk that may soon be wanted again."""
        try:
            return (_kept_messages_at if keep else _messages_at)(self, span.offset)
        except _DAMAGE:  # a running node may also have dropped the file meanwhile
            self.damaged.add(span.offset)
            return []

    def _from_summary(self, file: IO[bytes]) -> Index:
        file.seek(-len(MCAP0_MAGIC), 2)
        finished, _ = file.read() == MCAP0_MAGIC, file.seek(0)
        if not finished or not (summary := SeekingReader(file, record_size_limit=_LARGEST_CHUNK_BYTES).get_summary()):
            raise LookupError
        index = Index()
        for each in summary.chunk_indexes:
            times_ns = each.message_start_time, each.message_end_time
            index.spans.append(Span(each.chunk_start_offset, *times_ns, each.message_index_offsets))
        for channel in summary.channels.values():
            index.note(channel)
        file.seek({each.name: each.offset for each in summary.metadata_indexes}[ENDING] + _RECORD_HEAD_BYTES)
        index.ending = Ending.model_validate_json(Metadata.read(ReadDataStream(file)).metadata["json"])
        return index

    def _from_scan(self, file: IO[bytes]) -> Index:
        index, offset = Index(), file.seek(0)
        with suppress(*_DAMAGE):
            for record in StreamReader(file, emit_chunks=True, record_size_limit=self.path.stat().st_size).records:
                if isinstance(record, Chunk):
                    inner = _unpacked(record)
                    for channel in (each for each in inner if isinstance(each, Channel)):
                        index.note(channel)
                    used = {each.channel_id for each in inner if isinstance(each, Message)}
                    index.spans.append(Span(offset, record.message_start_time, record.message_end_time, used))
                offset = file.tell()
        return index


def _messages_at(part: Part, offset: int) -> list[Message]:
    with part.path.open("rb") as file:
        file.seek(offset)
        chunk = next(StreamReader(file, True, True, record_size_limit=_LARGEST_CHUNK_BYTES).records)
    return [record for record in _unpacked(chunk) if isinstance(record, Message)]


_kept_messages_at = lru_cache(maxsize=_CACHED_CHUNKS)(_messages_at)


def _unpacked(chunk: McapRecord) -> list[McapRecord]:
    if not isinstance(chunk, Chunk) or chunk.uncompressed_size > _LARGEST_CHUNK_BYTES:
        raise LookupError
    return breakup_chunk(chunk, validate_crc=True)
