"""What the commands print. A token's text never reaches the terminal as a control code."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from exploded.hosting import Progress

# The control characters but for tab and line feed, and those that reorder or break a line.
CONTROLS = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def quoted(text: str) -> str:
    """So that a space or a line end can be seen."""
    shown = (c if c.isprintable() else ascii(c)[1:-1] for c in text.replace('"', '\\"'))
    return f'"{"".join(shown)}"'


def say(text: str = "", end: str = "\n") -> None:
    print(harmless(text), end=end, flush=True)


def note(text: str) -> None:
    """One line on standard error, where it stays out of a script's way."""
    print(harmless(re.sub(r"\s*\n\s*", " ", text)), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    """In ASCII. A number that is not finite is `null`, since JSON has no other way to say it."""
    plain = json.loads(json.dumps(value, default=vars), parse_constant=lambda _: None)
    say(json.dumps(plain).replace("\x7f", "\\u007f"))


@contextmanager
def progress(what: str, unit: str) -> Iterator[Progress]:
    """Only a terminal gets a bar, and only for slow work."""
    from tqdm import tqdm

    with tqdm(
        desc=what, unit=unit, unit_scale=unit == "B", disable=None, delay=0.3, leave=False
    ) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
