"""The answers that a file gives in a server's place. `lesson/file/` in the page reads them."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from exploded import Error

GZIP = 31  # zlib's name for that wrapping, whose checksum lets the page notice damage.


class PackedList:
    """The items of a JSON list, compressed as they come."""

    def __init__(self) -> None:
        self._packer, self._comma = zlib.compressobj(), b""
        self._pieces: list[bytes] = []

    def add(self, item: object) -> int:
        """Gives the bytes that it has grown by."""
        piece = self._packer.compress(self._comma + to_json(item, inf_nan_mode="null"))
        self._comma = b","
        self._pieces += [piece] if piece else []
        return len(piece)

    def text(self) -> Iterator[bytes]:
        return map(zlib.decompressobj().decompress, [*self._pieces, self._packer.flush()])


class Archive:
    """Each entry stands under the path and the query that the REST API gives it.

    Entries are kept only as bytes. As objects, a deep model's description takes 300 times more.
    """

    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}  # By content, much of which edited runs share.
        self.size = 0  # So far, in base64.
        self.is_rounded = False
        self._lists = {name: PackedList() for name in ("runs", "answers", "tensors")}

    def run(self, recipe: Mapping[str, object], summary: object, whole: bool) -> None:
        self._add("runs", recipe=recipe, run=summary, whole=whole)

    def answer(self, path: str, query: Mapping[str, object], answer: object) -> None:
        self._add("answers", path=path, query=query, answer=answer)

    @contextmanager
    def refusing(self, path: str, query: Mapping[str, object]) -> Iterator[None]:
        """What the engine refuses, as it does to rank NaN, the file refuses in the same words."""
        try:
            yield
        except Error as error:
            if type(error) is not Error:  # Such as a lack of memory, which is no answer.
                raise
            self._add("answers", path=path, query=query, refusal=str(error))

    def tensor(
        self,
        path: str,
        query: Mapping[str, object],
        axes: Sequence[str],
        values: NDArray[np.floating],
    ) -> None:
        """All first bytes come first, and so on: alike bytes side by side compress better."""
        planes = np.ascontiguousarray(values, "<f4").reshape(-1, 1).view(np.uint8).T.copy()
        blob = sha256(planes.data).hexdigest()[:24]
        if blob not in self.blobs:
            # The digits are noise, so looking for repeats would take long and find none.
            packer = zlib.compressobj(wbits=GZIP, strategy=zlib.Z_RLE)
            pieces = [packer.compress(plane.data) + packer.flush(zlib.Z_BLOCK) for plane in planes]
            self.blobs[blob] = b"".join([*pieces, packer.flush()])
            self.size += len(self.blobs[blob]) * 4 // 3
        self._add("tensors", path=path, query=query, axes=axes, shape=values.shape, blob=blob)

    def index(self, **notes: object) -> bytes:
        """The notes and the three lists, as one JSON object in gzip. Nothing is added after it."""
        packer = zlib.compressobj(wbits=GZIP)
        pieces = [packer.compress(to_json(notes).removesuffix(b"}"))]
        for name, entries in self._lists.items():
            pieces.append(packer.compress(f',"{name}":['.encode()))
            pieces += [*map(packer.compress, entries.text()), packer.compress(b"]")]
        return b"".join([*pieces, packer.compress(b"}"), packer.flush()])

    def _add(self, name: str, **entry: object) -> None:
        self.size += self._lists[name].add(entry) * 4 // 3
