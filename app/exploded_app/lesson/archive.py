"""The answers that a file gives in a server's place. `lesson/file/` in the page reads them."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exploded import Error

GZIP = 31  # zlib's name for that wrapping, whose checksum lets the page notice damage.


class Archive:
    """Each entry stands under the path and the query that the REST API gives it."""

    def __init__(self) -> None:
        self.runs: list[dict[str, Any]] = []
        self.answers: list[dict[str, Any]] = []
        self.tensors: list[dict[str, Any]] = []
        self.blobs: dict[str, bytes] = {}  # By content, much of which edited runs share.
        self.bytes = 0  # Of the blobs, in base64.
        self.is_rounded = False

    def answer(self, path: str, query: Mapping[str, object], answer: object) -> None:
        self.answers.append({"path": path, "query": query, "answer": answer})

    @contextmanager
    def refusing(self, path: str, query: Mapping[str, object]) -> Iterator[None]:
        """What the engine refuses, as it does to rank NaN, the file refuses in the same words."""
        try:
            yield
        except Error as error:
            if type(error) is not Error:  # Such as a lack of memory, which is no answer.
                raise
            self.answers.append({"path": path, "query": query, "refusal": str(error)})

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
            self.bytes += len(self.blobs[blob]) * 4 // 3
        described = {"axes": axes, "shape": values.shape, "blob": blob}
        self.tensors.append({"path": path, "query": query, **described})
