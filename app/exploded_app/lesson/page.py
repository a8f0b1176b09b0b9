"""The HTML file: the views as JSON, and then the page's own code and the answers, compressed."""

import re
import zlib
from base64 import b64encode
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import distribution

import exploded
from exploded_app.lesson.answers import rules
from exploded_app.lesson.archive import GZIP, Archive
from exploded_app.lesson.views import VERSION, Lesson
from exploded_app.page_files import PLOTLY, STATIC, TEMPLATES
from exploded_app.routes import rounding

ABOUT_BYTES = 25 * 10**5  # With no run in it.
WORKING_BYTES = 10**7  # The page's own code, before it is compressed.
FONT = re.compile(r"url\(\S*?(files/[\w-]+\.woff2)\S*?\)( ?format\(.woff2.\)),[^;}]*")


def render(lesson: Lesson, archive: Archive) -> bytes:
    if not (STATIC / "main.js").exists():
        raise exploded.Error("The page has not been built. Run scripts/build-page.")
    scripts = {"page": (STATIC / "main.js").read_bytes(), "plotly": PLOTLY.read_bytes()}
    statement = rounding.STATEMENT if archive.is_rounded else None
    blobs = {
        **{name: _packed(code) for name, code in {**scripts, "style": _style()}.items()},
        "index": archive.index(release=exploded.__version__, rounding=statement, rules=rules()),
        **archive.blobs,
    }
    opener = TEMPLATES.get_template("lesson.js").render(version=VERSION)
    head = TEMPLATES.get_template("lesson.html").render(
        lesson=lesson.model_dump(),
        opener=opener,
        hashes=[
            b64encode(sha256(code).digest()).decode()
            for code in [opener.encode(), *scripts.values()]
        ],
        licences=_licences(),
    )
    pieces = [head.encode(errors="replace"), b"\n"]
    for name, blob in blobs.items():
        opening = f'<script type="application/gzip" id="blob-{name}">'
        pieces += [opening.encode(), b64encode(blob), b"</script>\n"]
    return b"".join([*pieces, b'<template id="lesson-end"></template>\n'])


@lru_cache(maxsize=3)
def _packed(code: bytes) -> bytes:
    return zlib.compress(code, zlib.Z_BEST_COMPRESSION, GZIP)


def _style() -> bytes:
    def inline(font: re.Match[str]) -> str:
        data = b64encode((STATIC / font[1]).read_bytes()).decode()
        return f"url(data:font/woff2;base64,{data}){font[2]}"

    return FONT.sub(inline, (STATIC / "main.css").read_text("utf-8")).encode()


def _licences() -> str:
    """plotly.js carries the notices of what it bundles, at the end of its own code."""
    plotly = distribution("plotly").read_text("licenses/LICENSE.txt")
    return f"{(STATIC / 'licenses.txt').read_text('utf-8')}\n\n===== plotly =====\n\n{plotly}"
