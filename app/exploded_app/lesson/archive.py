"""The answers that a file gives in a server's place. `api/file/` in the page reads them."""

import zlib
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

GZIP = 31  # zlib's name for that wrapping, whose checksum lets the page notice damage.


class Call(NamedTuple):
    """A call of the REST API. The `query` of a POST is its body."""

    route: str  # Its operation's id.
    path: str
    query: Mapping[str, object] = {}


class Archive:
    """Entries are kept as bytes. As objects, a deep model's description takes 300 times more."""

    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}  # By content, much of which edited runs share.
        self.size = 0  # So far, in base64.
        self.is_rounded = False
        self._packer, self._comma = zlib.compressobj(zlib.Z_BEST_COMPRESSION, wbits=GZIP), b""
        self._index = [self._packer.compress(b'{"entries":[')]

    def add(self, calls: Sequence[Call], **entry: object) -> None:
        """The `answer` to these calls, or their `refusal`."""
        for call in calls:
            text = to_json(call._asdict() | entry, inf_nan_mode="null")
            piece, self._comma = self._packer.compress(self._comma + text), b","
            self._index += [piece] if piece else []
            self.size += len(piece) * 4 // 3

    def tensor(self, calls: Sequence[Call], values: NDArray[np.floating], **notes: object) -> None:
        """All first bytes come first, and so on: alike bytes side by side compress better."""
        planes = np.ascontiguousarray(values, "<f4").reshape(-1, 1).view(np.uint8).T.copy()
        blob = sha256(planes.data).hexdigest()[:24]
        if blob not in self.blobs:
            # The digits are noise, so looking for repeats would take long and find none.
            packer = zlib.compressobj(wbits=GZIP, strategy=zlib.Z_RLE)
            pieces = [packer.compress(plane.data) + packer.flush(zlib.Z_BLOCK) for plane in planes]
            self.blobs[blob] = b"".join([*pieces, packer.flush()])
            self.size += len(self.blobs[blob]) * 4 // 3
        self.add(calls, tensor={"shape": values.shape, "blob": blob, **notes})

    def index(self, **notes: object) -> bytes:
        """The entries and the notes, as one JSON object in gzip. Nothing is added after it."""
        rest = self._packer.compress(b"]," + to_json(notes).removeprefix(b"{"))
        return b"".join([*self._index, rest, self._packer.flush()])
