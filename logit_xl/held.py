"""A file that is held in memory, as the app's are, and that is read as one on disk is."""

import io
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Literal, TypeAlias


@dataclass(frozen=True, eq=False)
class HeldFile:
    """It is no path, so its name can never reach the disk."""

    name: str
    content: bytes = field(repr=False)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    def is_file(self) -> bool:
        return True

    def open(self, _mode: Literal["rb"]) -> BinaryIO:
        return io.BytesIO(self.content)

    def read_bytes(self) -> bytes:
        return self.content


DataFile: TypeAlias = Path | HeldFile


def size_of(file: DataFile) -> int:
    return file.stat().st_size if isinstance(file, Path) else len(file.content)


def for_library(file: DataFile) -> Path | BinaryIO:
    """The file as another library's reader takes it."""
    return file if isinstance(file, Path) else file.open("rb")
