"""Token text for display: nothing invisible, and nothing that reorders its neighbours."""

from unicodedata import bidirectional, category

SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥", "\r": "\\r"}


def visible(text: str) -> str:
    """With the signs that the page uses."""
    shown = "".join(map(_sign, text)) or "∅"
    if category(shown[0]).startswith("M"):
        shown = "◌" + shown
    right_to_left = any(bidirectional(letter) in ("R", "AL") for letter in shown)
    return f"\u2066{shown}\u2069" if right_to_left else shown


def _sign(letter: str) -> str:
    if category(letter) not in ("Cc", "Cf", "Zs", "Zl", "Zp"):
        return letter
    code = ord(letter)
    return SIGNS.get(letter) or (f"\\x{code:02X}" if code < 0x80 else f"U+{code:04X}")
