"""A sweep's further pairs, as links spell them: `prompt:"a b" source:"a c" word:"d";prompt:…`."""

import json

from exploded import Error
from exploded_app.runs.edit_links import records

Pair = dict[str, str]
BLANK: Pair = dict.fromkeys(("prompt", "source", "word", "rival"), "")


def read_pairs(text: str) -> list[Pair]:
    try:
        pairs = [settings for _, settings in records(text)]
        if all(name in BLANK and type(each[name]) is str for each in pairs for name in each):
            return pairs
    except (ValueError, TypeError):  # The second is for text that is not Unicode.
        pass
    raise Error(
        'The link\'s pairs cannot be read. Give each a prompt:"text", and any source, word and '
        "rival, with ; between two pairs."
    )


def write_pairs(pairs: list[Pair]) -> str:
    return ";".join(
        " ".join(f"{name}:{json.dumps(text, ensure_ascii=False)}" for name, text in pair.items())
        for pair in pairs
    )
