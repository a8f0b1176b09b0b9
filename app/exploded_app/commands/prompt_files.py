"""A file of prompts, read in a stream: one on each line, JSON Lines, or a column of a table."""

import csv
import json
import re
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from io import TextIOWrapper
from itertools import chain, count, islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from exploded import Error
from exploded.hosting import reading

MOST_CHARACTERS = 2**22  # Of one prompt.
MOST_ABOVE_HEADER = 20  # Lines, such as a title.
USUAL = ("prompt", "text")
JSON_LINES = ".jsonl", ".ndjson", ".json"
TABLES = {".csv": ",;\t|", ".tsv": "\t,;|"}  # Delimiters. A lone column is taken to have the first.
UNDECODED = re.compile("[\0\udc80-\udcff]")

Column = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The table's column, or the JSON key, that holds the prompts.",
        show_default="prompt or text",
    ),
]


class Entry(NamedTuple):
    line: int  # Where it starts in its file, from 1.
    prompt: Any  # Text. From JSON, it can also be a list of token ids or of messages.


def prompts_in(path: Path, column: str | None = None) -> Iterator[Entry]:
    """The name's ending tells the format, and `-` is standard input. Blank ones are left out."""
    ending, where = path.suffix.lower(), _named(path)
    if column is not None and ending not in (*JSON_LINES, *TABLES):
        raise Error(f"{where} is read as lines, with no columns. End its name in .csv or .jsonl.")
    names, found = USUAL if column is None else (column,), False
    with closing(lines_in(path)) as lines:
        if ending in JSON_LINES:
            entries = _json_lines(where, lines, names)
        elif ending in TABLES:
            entries = _table(where, lines, names, TABLES[ending])
        else:
            entries = (Entry(n, line.removesuffix("\n")) for n, line in enumerate(lines, 1))
        for entry in entries:
            if not isinstance(entry.prompt, str) or entry.prompt.strip():
                found = True
                yield entry
    if not found:
        raise Error(f"{where} has no prompts. Put one on each line.")


def lines_in(path: Path) -> Generator[str, None, None]:
    """Each with its line feed, however the file ends its lines."""
    with (
        reading(path),
        nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file,
    ):
        yield from _lines(_named(path), TextIOWrapper(file, "utf-8-sig", "surrogateescape"))


def _named(path: Path) -> str:
    return "Standard input" if str(path) == "-" else str(path)


def _lines(where: str, file: TextIOWrapper) -> Iterator[str]:
    for number in count(1):
        if not (line := file.readline(MOST_CHARACTERS + 1)):
            return
        if UNDECODED.search(line):
            raise Error(f"{where}, line {number}, is not UTF-8 text. Save the file as UTF-8.")
        if len(line) > MOST_CHARACTERS:
            raise Error(
                f"{where}, line {number}, has over {MOST_CHARACTERS:,} characters. Split it."
            )
        yield line.removeprefix("\ufeff")  # Files that were joined each bring their own mark.


def _json_lines(where: str, lines: Iterable[str], names: tuple[str, ...]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise Error(
                f"{where}, line {number}, is not JSON: {getattr(error, 'msg', 'too large')}. "
                'Put one whole value on each line, as in {"text": "A prompt"}.'
            ) from None
        if isinstance(value, dict):
            keys = list(value)
            if (at := _place(f"{where}, line {number},", keys, names)) is None:
                raise _missing(f"{where}, line {number},", "key", keys, names)
            value = value[keys[at]]
        if not (isinstance(value, str) or _is_ids_or_chat(value)):
            raise Error(
                f"{where}, line {number}, has {json.dumps(value)[:40]} for a prompt. Give each "
                "line one text, one list of token ids or one list of messages."
            )
        yield Entry(number, value)


def _is_ids_or_chat(value: object) -> bool:
    return isinstance(value, list) and all(
        type(each) is int or (isinstance(each, dict) and "role" in each) for each in value
    )


def _table(
    where: str, lines: Iterator[str], names: tuple[str, ...], delimiters: str
) -> Iterator[Entry]:
    csv.field_size_limit(MOST_CHARACTERS)
    first = list(islice(lines, MOST_ABOVE_HEADER))
    above, delimiter, header, at = _header(where, first, names, delimiters)
    spaced = len(header) > 1 and all(heading.startswith(" ") for heading in header[1:])
    rest = chain(first[above:], lines)
    rows = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    number = above + 1
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise Error(
                    f"{where}, line {number}, has {len(row)} cells under {len(header)} headings. "
                    f'Put "quotes" around a prompt that has {delimiter!r} in it.'
                )
            if at < len(row) and [*map(str.strip, row)] != [*map(str.strip, header)]:
                yield Entry(number, row[at])
            number = above + rows.line_num + 1
    except csv.Error as error:
        raise Error(
            f"{where}, line {number}, cannot be read as a table: {error}. "
            'Within a quoted cell, write a quote twice: "She said ""no""".'
        ) from None


def _header(
    where: str, lines: list[str], names: tuple[str, ...], delimiters: str
) -> tuple[int, str, list[str], int]:
    """The first line that names the column: its place, delimiter and cells, and that column."""
    splits = [
        (above, delimiter, next(csv.reader([line], delimiter=delimiter), []))
        for above, line in enumerate(lines)
        for delimiter in delimiters
    ]
    firsts = {delimiter: cells for above, delimiter, cells in splits if not above}
    for above, delimiter, header in splits:
        first = firsts[delimiter]
        if above and len(first) == len(header) and sum(bool(cell.strip()) for cell in first) > 1:
            continue  # The first line is no title, so this is a row, which may well say "text".
        if (at := _place(where, header, names)) is not None:
            return above, delimiter, header, at
    widest = max(firsts.values(), key=len, default=[])
    raise _missing(where, "column", widest, names)


def _place(where: str, headings: list[str], names: tuple[str, ...]) -> int | None:
    """An exact match comes before one in another case, or with spaces around it."""
    if len(names) == 1 and headings.count(names[0]) == 1:
        return headings.index(names[0])
    wanted = {name.strip().casefold() for name in names}
    found = [n for n, heading in enumerate(headings) if heading.strip().casefold() in wanted]
    if len(found) > 1:
        both = " and ".join(repr(headings[n]) for n in found[:2])
        raise Error(f"{where} has both {both}. Rename one, or choose with --column.")
    return found[0] if found else None


def _missing(where: str, what: str, headings: list[str], names: tuple[str, ...]) -> Error:
    listed = ", ".join(repr(heading[:40]) for heading in headings[:12]) or "none"
    return Error(
        f"{where} has no {what} {' or '.join(map(repr, names))}. It has {listed}. "
        "Name the one with the prompts, with --column."
    )
