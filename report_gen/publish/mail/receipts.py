"""Who was mailed which report, so that nobody gets one twice or misses a correction."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from report_gen.errors import MailError
from report_gen.publish import disk
from report_gen.publish.folders import stem_of


class Parcel(NamedTuple):
    """What is mailed of one folder."""

    name: str
    period: str
    news: str
    """A checksum of what it tells. Whoever has the same is not mailed again."""
    folder: Path
    pdfs: Sequence[Path]


class Receipt(msgspec.Struct, frozen=True):
    name: str
    period: str
    folder: str
    report_digest: str
    """The parcel's `news`."""
    recipient: str


class Receipts:
    """The deliveries of one name, oldest first. The caller holds that name's lock."""

    def __init__(self, out: Path, name: str) -> None:
        self._name = name
        self._path = out / f".{stem_of(name).casefold()}.receipts.json"
        self._draft = self._path.with_suffix(".draft")
        self._all = self._read()
        self._drafted = self._all

    def held_by(self, recipient: str) -> list[Receipt]:
        return [
            receipt
            for receipt in self._all
            if receipt.name == self._name and receipt.recipient.casefold() == recipient.casefold()
        ]

    def draft(self, receipts: Iterable[Receipt]) -> None:
        """Writes the receipts before sending: a full disk must stop the mail, not lose them."""
        self._drafted = [*self._all, *receipts]
        disk.write_file(self._draft, msgspec.json.format(msgspec.json.encode(self._drafted)))

    def confirm(self) -> None:
        disk.rename(self._draft, self._path)
        self._all = self._drafted

    def discard_draft(self) -> None:
        self._draft.unlink(missing_ok=True)

    def _read(self) -> list[Receipt]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=list[Receipt])
        except FileNotFoundError:
            return []
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            raise MailError(
                f"{self._path} cannot be read, so it is not known who has the report already. "
                "Restore that file, or delete it to mail everyone."
            ) from None
