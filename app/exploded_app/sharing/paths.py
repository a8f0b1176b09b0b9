"""Keeping the paths of the owner's machine out of what visitors read."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import constants

HIDDEN = "(a path on the server)"
REST = r"""(?:[^\s'"`,;)]*[^\s'"`,;).:])?"""  # Up to a space, a quote or the sentence's end.
# On Unix, in a home, in a file's URL, on a drive or on a share. The API's own routes are no secret.
ROOTS = r"(?<![\w:/.<-])(?!/api/)~?/[^\s/]+/|(?<!\w)(?:~/|file:/|[A-Za-z]:[\\/])|\\\\[\w.$-]+\\"


def without_paths(text: str, folders: Iterable[Path]) -> str:
    """A path may have spaces in it, so the places that a server reads are looked for whole."""
    places = [*folders, Path(constants.HF_HUB_CACHE), Path(constants.HF_HOME), Path(sys.prefix)]
    known = {str(each) for place in places for each in (place, *place.parents) if each.name}
    whole = [rf"(?<![\w/]){re.escape(each)}(?!\w)" for each in sorted(known, key=len, reverse=True)]
    return re.sub(f"(?:{'|'.join([*whole, ROOTS])}){REST}", HIDDEN, text)
