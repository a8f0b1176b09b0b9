"""From an address to a view's fields. Nothing else in it, such as a token, reaches a file."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, unquote_plus

from exploded import Error
from exploded.hosting import nearest

# A test holds these to the page's `linked` signals.
TEXTS = (
    *("model", "prompt", "target", "edits", "writers", "tool", "source"),
    *("tower", "part", "view", "first", "threads", "histogram", "pane", "full"),
    *("mode", "tab", "role", "trace", "walk", "slice", "plates", "tint"),
    *("sheet", "compare", "from", "aspect", "topic", "number_type"),
    *("sweep_values", "sweep_to", "sweep_measure"),
    *("sweep", "word", "rival", "pairs", "by", "thread"),
    *("pair", "hidden", "click"),
    *("baseline", "lens"),
    *("built", "text", "tokenizer", "words", "sum"),
    *("training", "own_text", "letters", "overlaid", "slowly", "weight"),
    *("before_tour", "before_experiment"),
)
FLAGS = (
    *("chat", "bos", "positions", "greedy", "difference", "sweep_edited", "swept"),
    *("flat", "scale", "mean", "lesson", "whole", "from_baseline", "composes", "focus"),
)
WHOLES = (
    *("block", "position", "head", "key", "unit", "terms", "track", "toward", "against"),
    *("expert", "top_k", "seed", "tour", "slide", "count", "edges", "sweep_window"),
    *("context_length", "batch_size", "step", "steps"),
)
LISTS = ("ids", "source_ids", "spans", "drawn_heads", "weight_cell")
RANGES = {"temperature": (0, 2), "top_p": (0.01, 1), "explode": (0, 1)}
NAMES = (*TEXTS, *FLAGS, *WHOLES, *LISTS, *RANGES)

# Where a field's name would stand, it has a path, a port or the like. A prompt may hold `#` too.
ADDRESS = re.compile(r"[^=&\s]*([/?#]|:\d+$)|token=[^&]*#")
WHOLE = "[0-9]{1,15}"


def split(text: str) -> dict[str, str]:
    """What follows an address's `#`, or all of a text that is no address."""
    text = text.lstrip()
    if ADDRESS.match(text):
        before, _, text = text.partition("#")
        if not text and any(name in NAMES for name, _ in parse_qsl(before.partition("?")[2])):
            raise Error("A view's fields follow # in its address, and not ?. Change that sign.")
    fields: dict[str, str] = {}
    for piece in filter(None, text.split("&")):
        name, value = _decoded(piece)
        if name != "token" and fields.setdefault(name, value) != value:
            raise Error(f"The link gives {name} twice. Keep one.")
    return fields


def checked(fields: dict[str, str]) -> dict[str, str]:
    """As the page spells them. It would pass over a mistake, and show another view than meant."""
    return {name: _spelled(name, value) for name, value in fields.items()}


def salvaged(fragment: str) -> dict[str, str]:
    """The fields that the page could read, in a file that has been exported already."""
    fields = {}
    for name, value in parse_qsl(fragment, keep_blank_values=True):
        with suppress(Error):
            fields[name] = _spelled(name, value)
    return fields


def _decoded(piece: str) -> tuple[str, str]:
    """No message repeats a value, which could be a secret."""
    name, sign, value = piece.partition("=")
    if not sign:
        raise Error(
            "A piece of the link is not NAME=VALUE. Write an & within a text as %26, as in "
            "model=tiny&prompt=salt %26 pepper."
        )
    about = f"The link's {name[:40]!r}"
    if "?token=" in value:
        raise Error(f"{about} ends in an access token. Take it out, or write that ? as %3F.")
    if "+" in value and " " in value:
        raise Error(f"{about} has spaces and also +, which stands for one. Write a plus as %2B.")
    try:
        piece.encode()
        return unquote_plus(name, errors="strict"), unquote_plus(value, errors="strict")
    except UnicodeError:
        raise Error(f"{about} is not UTF-8 text. Type it again, with any % sign as %25.") from None


def _spelled(name: str, value: str) -> str:
    if name not in NAMES:
        raise Error(
            f"A view has no field {name[:40]!r}.{nearest(name, NAMES)} Take it out of the link, "
            "or write an & within a text as %26."
        )
    if name in TEXTS:
        return value
    value = value.strip()
    if name in LISTS:
        value = re.sub(r"\s*,\s*|\s+", ",", value.strip("[]() "))
        fits, wanted = bool(re.fullmatch(f"{WHOLE}(,{WHOLE})*", value)), "numbers such as 97,98,99"
    elif name in FLAGS:
        fits, wanted = value in ("on", "off"), "on or off"
    elif name in RANGES:
        least, most = RANGES[name]
        fits = bool(re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", value))
        fits, wanted = fits and least <= float(value) <= most, f"a number from {least} to {most}"
    else:
        fits = bool(re.fullmatch(WHOLE, value)) or (name, value) == ("against", "none")
        wanted = "a whole number, from 0 up"
    if value and not fits:
        raise Error(f"The link's {name} cannot be read. Give it {wanted}.")
    return value
