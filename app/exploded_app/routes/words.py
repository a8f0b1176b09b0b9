"""Questions about words: how they are split into tokens, and where their vectors lie."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated

from fastapi import Query, Response

import exploded
from exploded.analysis import meanings, splitting
from exploded.hosting import NoTokenizer, Tokenizer, step
from exploded.hosting.description import Stack
from exploded_app.models.entry import Entry
from exploded_app.routes import Count, LoadedModel, Position, Store, StoredRun
from exploded_app.routes.declaration import Question, Spellings, Stored, analysis, ask
from exploded_app.routes.shown import Shown
from exploded_app.routes.spreadsheet import Record
from exploded_app.routes.tables import Format, either

KEPT_TOKENIZERS = 4  # Besides those of the models in memory.


def _tokenizer(store: Store, id: str) -> Tokenizer:
    entry = store.catalogue.find(id)
    if entry.is_step:  # It has no files.
        return store.catalogue.model(entry).tokenizer
    if model := store.catalogue.loaded.get(entry.preset.id) or entry.given:
        return model.tokenizer
    return _read_tokenizer(entry, repr(entry.stamps()))


@lru_cache(KEPT_TOKENIZERS)
def _read_tokenizer(entry: Entry, save: str) -> Tokenizer:
    return exploded.load_tokenizer(entry.source)


def _reads_text(shown: Shown) -> bool:
    model = shown.run.model
    return not (model.spec.bare or isinstance(model.tokenizer, NoTokenizer))


def _as_table(found: splitting.Building, format: Format) -> splitting.Building | Response:
    def records() -> Iterator[Record]:
        for number, word in enumerate(found.words):
            about = {"word": number, "method": word.method}
            for at, own in enumerate(word.steps):
                told = {**about, "step": at, "rank": own.rank, "score": own.score}
                yield from ({**told, "text": piece} for piece in own.pieces)
            yield from ({**about, "text": token.text, "id": token.id} for token in word.tokens)

    return either(format, "merges", found, records())


def _each_word(shown: Shown) -> Iterator[Question]:
    run = shown.run
    own = Spellings([None, run.graph.blocks[-1].stack])
    for stack, ids in [(own, run.ids), ("encoder", run.source_ids)] if _reads_text(shown) else []:
        yield from (ask(position=at, stack=stack) for at in range(len(ids)))


@analysis("/runs/{id}/merges", Stored(_each_word), csv=splitting.Building)
@step()
def read_merges_at(
    run: StoredRun, position: Position = None, stack: Stack | None = None, format: Format = "json"
) -> splitting.Building | Response:
    """How the tokenizer built the word that the token at `position` is part of."""
    return _as_table(splitting.build_at(run, position, stack), format)


def _typed_words(shown: Shown) -> list[Question]:
    return [ask(text=text) for view in shown.views if (text := view.fields.get("built"))]


@analysis("/models/{id:path}/merges", Stored(_typed_words), csv=splitting.Building)
def read_merges(
    store: Store, id: str, text: str, format: Format = "json"
) -> splitting.Building | Response:
    """Each word of a short text, with the steps that give its tokens. It needs no weights."""
    tokenizer = _tokenizer(store, id)
    with step():
        return _as_table(splitting.build(tokenizer, text), format)


def _compared(shown: Shown) -> Iterator[Question]:
    for fields in (view.fields for view in shown.views if _reads_text(shown)):
        text = fields.get("text") or fields["prompt"][: splitting.MOST_COMPARED]
        yield from (
            ask(text=text, other=other) for other in (None, fields.get("tokenizer") or None)
        )


@analysis("/models/{id:path}/splits", Stored(_compared), csv=list[splitting.Split])
def read_splits(
    store: Store,
    id: str,
    text: str,
    other: Annotated[str | None, Query(description="The id of a second model.")] = None,
    format: Format = "json",
) -> list[splitting.Split] | Response:
    """A text's tokens, in one model or two. A missing tokenizer is downloaded, and no weights."""
    entries = [store.catalogue.find(own) for own in (id, other) if own]
    names = [entry.preset.name for entry in entries]
    if len(set(names)) < len(names):
        names = [entry.preset.id for entry in entries]
    tokenizers = [_tokenizer(store, entry.preset.id) for entry in entries]
    with step():
        splits = splitting.compare(dict(zip(names, tokenizers, strict=True)), text)
    records = (
        {"model": own.model, "count": own.count, "id": token.id, "text": token.text, "shared": same}
        for own in splits
        for token, same in zip(own.tokens, own.shared, strict=True)
    )
    return either(format, "splits", splits, records)


def _words_in(shown: Shown, field: str) -> list[Question]:
    typed = [None, *(view.fields.get(field) or None for view in shown.views)]
    return [] if shown.run.model.spec.bare else [ask(words=words) for words in typed]


@analysis(
    "/models/{id:path}/word-map",
    Stored(lambda shown: _words_in(shown, "words")),
    csv=meanings.WordMap,
)
@step()
def read_word_map(
    model: LoadedModel,
    words: Annotated[str | None, Query(description="With commas or spaces between them.")] = None,
    neighbours: Annotated[int, Query(ge=0, le=meanings.MOST_NEIGHBOURS)] = 3,
    format: Format = "json",
) -> meanings.WordMap | Response:
    """Words and their nearest tokens, on the first two principal components of their vectors."""
    found = meanings.word_map(model, words, neighbours)
    records = ({**vars(point), "kept": found.kept} for point in found.points)
    return either(format, "word-map", found, records)


@analysis(
    "/models/{id:path}/word-sum",
    Stored(lambda shown: _words_in(shown, "sum")),
    csv=meanings.WordSum,
)
@step()
def read_word_sum(
    model: LoadedModel,
    words: Annotated[str | None, Query(description="Such as `king - man + woman`.")] = None,
    count: Count = 8,
    format: Format = "json",
) -> meanings.WordSum | Response:
    """The tokens nearest to a sum of words' vectors, by cosine. Its own are marked as `given`."""
    found = meanings.word_sum(model, words, count)
    return either(format, "word-sum", found, map(vars, found.nearest))
