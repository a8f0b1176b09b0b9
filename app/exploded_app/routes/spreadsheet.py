"""CSV that a spreadsheet reads as it was meant: text as text, and numbers as numbers."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite

# What a spreadsheet would run as a formula or turn into a number, date, truth value or error.
# The apostrophe is here too, so that taking one off always gives the text back.
NOT_PLAIN = re.compile(
    r"['\t\r\n]|\s*([-+=@－＋＝＠#]|[$£€(.,]*\d|(true|false)\s*$)", re.IGNORECASE
)
CONTROLS = re.compile("[\0-\b\v\f\x0e-\x1f\x7f]")

Record = Mapping[str, object]


def as_csv(header: Sequence[str], rows: Iterable[str]) -> bytes:
    """`rows` come from `cells` and `numbers`. Without the byte-order mark, Excel reads Latin-1."""
    return BOM_UTF8 + encoded((cells(header), *rows))


def encoded(rows: Iterable[str]) -> bytes:
    return "".join(f"{row}\r\n" for row in rows).encode()


def of_records(records: Iterable[Record]) -> bytes:
    """A column for each key that any record has."""
    records = list(records)
    header = list(dict.fromkeys(key for record in records for key in record))
    return as_csv(header, (cells(map(record.get, header)) for record in records))


def cells(values: Iterable[object]) -> str:
    return ",".join(map(_cell, values))


def numbers(values: Sequence[float]) -> str:
    """Many float32 values, which nine digits give exactly."""
    return re.sub("-?inf|nan", "", ("%.9g," * len(values) % tuple(values))[:-1])


def _cell(value: object) -> str:
    if isinstance(value, str):
        text = CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02X}", value)
        text = f"'{text}" if NOT_PLAIN.match(text) else text
        return '"' + text.replace('"', '""') + '"'
    # Excel would take -inf for a formula.
    return "" if value is None or (isinstance(value, float) and not isfinite(value)) else str(value)
