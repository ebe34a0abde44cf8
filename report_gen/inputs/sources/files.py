"""A file's bytes, whether it is plain, compressed or a pipe."""

import codecs
import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TextIO

import pyarrow as pa

from report_gen.errors import DataError, SettingsError, first_line
from report_gen.inputs import limits


@dataclass(frozen=True)
class File:
    path: Path
    piped: bytes | None
    """A pipe can be read only once."""

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            with path.open("rb") as stream:
                return cls(path, None if stream.seekable() else stream.read())
        except OSError as error:
            raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def name(self) -> str:
        # Under an ASCII locale, Python hands over the bytes of a name undecoded.
        return self.path.name.encode(errors="surrogateescape").decode(errors="replace")

    def raw(self) -> io.BufferedReader | io.BytesIO:
        return self.path.open("rb") if self.piped is None else io.BytesIO(self.piped)

    def native(self) -> pa.NativeFile:
        return pa.OSFile(bytes(self.path)) if self.piped is None else pa.BufferReader(self.piped)

    def compression(self) -> str | None:
        with self.raw() as stream:
            return "gzip" if stream.read(2) == b"\x1f\x8b" else None

    @contextmanager
    def unpacked(self) -> Iterator[pa.NativeFile]:
        try:
            with pa.input_stream(self.native(), compression=self.compression()) as stream:
                yield stream
        except OSError as error:
            raise self.damaged(error) from None

    def start(self) -> bytes:
        with self.unpacked() as stream:
            return bytes(stream.read(1024))

    def blocks(self) -> Iterator[bytes]:
        size, packed = 0, self.compression()
        with self.unpacked() as stream:
            while block := stream.read(1 << 20):
                size += len(block)
                if packed and size > limits.UNPACKED_TEXT_BYTES:
                    raise DataError(
                        f"{self.name} unpacks to more than the limit of "
                        f"{limits.UNPACKED_TEXT_BYTES >> 30} GB. Unpack it first, or use Parquet."
                    )
                yield block

    @contextmanager
    def text(self, encoding: str) -> Iterator[TextIO]:
        decoding = "utf-8-sig" if encoding == "utf-8" else encoding
        try:
            with self.unpacked() as stream:
                yield io.TextIOWrapper(stream, decoding, newline="")
        except UnicodeError:
            raise self.undecodable(encoding) from None

    def fingerprint(self) -> str:
        with self.raw() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def damaged(self, error: BaseException) -> DataError:
        cause = first_line(str(error))
        return DataError(f"{self.name} is damaged or cut off: {cause} Export it again.")

    def undecodable(self, encoding: str) -> DataError:
        return DataError(
            f"{self.name} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding: "
            "--encoding cp1252 for Excel on Windows, --encoding utf-16 for its Unicode text."
        )


def encoding_named(name: str | None) -> str:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise SettingsError(
            f"--encoding {name} is not an encoding. Common ones are utf-8, cp1252 and utf-16."
        ) from None
    return codecs.lookup(name or "utf-8").name.removesuffix("-sig")
