"""Text that a model writes by itself, for a user who has none."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from exploded.analysis.sampling import Sampling
from exploded.basics.errors import Error
from exploded.evaluation.abreast import Abreast
from exploded.models.model import CoreModel
from exploded.surveys.passages import PORTION_TOKENS, frame

SAMPLING = Sampling(temperature=0.9, top_k=100)
MOST_CACHE_BYTES = 2**29


def why_not(model: CoreModel) -> str | None:
    if model.spec.bare or model.spec.task != "next_token" or model.spec.encoder_blocks:
        return f"{model.name} cannot write text by itself. Survey it on a text of your own."
    return None


def count(length: int) -> int:
    """How many passages it writes: one portion."""
    return max(1, PORTION_TOKENS // length)


def at_once(model: CoreModel, length: int) -> int:
    texts = count(length)
    while texts > 1 and cache_bytes(model, texts, length) > MOST_CACHE_BYTES:
        texts = (texts + 1) // 2
    return texts


def cache_bytes(model: CoreModel, texts: int, length: int) -> int:
    return 8 * model.spec.blocks * model.spec.kv_heads * model.spec.head_width * texts * length


def writing(model: CoreModel, length: int) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """After each pass: how many tokens are written, and passages by tokens, to be filled in.

    Each starts from a word of its own, and never ends early. It is the same text every time.
    """
    if refusal := why_not(model):
        raise Error(refusal)
    opening, tokenizer = frame(model)[0], model.tokenizer
    banned = [id for id in tokenizer.special | tokenizer.ends if id < model.spec.vocabulary]
    ids = np.zeros((count(length), length), np.intp)
    ids[:, : len(opening)] = opening
    ids[:, len(opening)] = _first_words(model, len(ids), banned)
    for first in range(0, len(ids), size := at_once(model, length)):
        texts = ids[first : first + size]
        abreast = Abreast(model.forward, len(texts), length)
        for position in range(1, length):
            logits = abreast.add(texts[:, position - 1].tolist())
            if position > len(opening):
                logits[:, banned] = -np.inf
                with model.device.computing():
                    draws = enumerate(logits, first)
                    texts[:, position] = [SAMPLING.draw(row, n, position) for n, row in draws]
            yield first * length + len(texts) * (position + 1), ids
        del abreast  # Before the next one's cache is made.


def _first_words(model: CoreModel, count: int, banned: list[int]) -> NDArray[np.intp]:
    """Capitalised ones, or in a vocabulary with too few of those, any tokens."""
    ids = np.random.default_rng(0).permutation(model.spec.vocabulary)
    ids = ids[~np.isin(ids, banned)]
    words = (
        id for id in ids.tolist() if re.fullmatch(" ?[A-Z][a-z]{2,}", model.tokenizer.text(id))
    )
    found = list(islice(words, count))
    return np.resize(found if len(found) == count else ids, count)
