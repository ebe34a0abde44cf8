"""A base for the results that users list, so that `pandas.DataFrame` takes each as a row."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec


class Record(msgspec.Struct, frozen=True, gc=False):
    """Reads as a mapping of its fields too."""

    def keys(self) -> tuple[str, ...]:
        return self.__struct_fields__

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, key: str) -> Any:
        return msgspec.structs.asdict(self)[key]


Mapping.register(Record)
