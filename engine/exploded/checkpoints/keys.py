"""A checkpoint's keys, without what the wrappers of training have put into them."""

import re
from collections import Counter
from collections.abc import Collection

from exploded.basics.errors import Error
from exploded.families import Family

# torch.compile, FSDP and activation checkpointing can each wrap any module within a model.
WRAPPERS = re.compile(r"\b(_orig_mod|_fsdp_wrapped_module|_checkpoint_wrapped_module)\.")


def plain_keys(stored: Collection[str], family: Family) -> dict[str, str]:
    """Each stored key, as the family's table spells it."""
    keys = {key: _usual(WRAPPERS.sub("", key), family) for key in stored}
    body = _body(keys.values(), family)
    # The head lies beside the body, or beside something that holds it.
    holders = [body[: dot.end()] for dot in re.finditer(r"\.", body)][::-1]
    return {
        stored: key.removeprefix(next(filter(key.startswith, holders), ""))
        for stored, key in keys.items()
    }


def _usual(key: str, family: Family) -> str:
    for ending, usual in family.synonyms.items():
        if key.endswith(ending):
            key = key.removesuffix(ending) + usual
    return key


def _body(keys: Collection[str], family: Family) -> str:
    """What stands before the first block's keys."""
    endings = [f".{module.format(n=0, e=0)}.weight" for module in family.block_modules()]
    found = Counter(
        key.removesuffix(ending[1:])
        for key in keys
        for ending in endings
        if f".{key}".endswith(ending)
    )
    fullest = sorted(prefix for prefix, count in found.items() if count == max(found.values()))
    if not fullest or family.prefix in fullest:
        return family.prefix
    if len(fullest) > 1 and "" not in fullest:
        raise Error(
            f"The checkpoint holds a model under {fullest[0]!r} and another under {fullest[1]!r}. "
            "Save the one that is wanted by itself."
        )
    return fullest[0]
