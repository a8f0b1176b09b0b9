"""What an author keeps, and every later release must read. docs/lessons.md describes it."""

import codecs
import json
import re
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlencode

from pydantic import Field, ValidationError

from exploded import Error
from exploded.hosting import path_of, reading
from exploded_app.lesson.fields import salvaged
from exploded_app.schemas import Posted

FORMAT, VERSION = "exploded-lesson", 1
MOST_VIEWS = 100
HEAD_BYTES = 2**23  # The views stand at the top of a page, which can be far larger.
IN_PAGE = re.compile(r'<script type="application/json" id="exploded-lesson">([^<]*)')


class View(Posted):
    title: str = Field(default="", max_length=200)
    note: str = Field(default="", max_length=5000, description="Plain text.")
    link: str = Field(description="What follows `#` in the page's address.")


class Lesson(Posted):
    format: str = Field(default=FORMAT, pattern=f"^{FORMAT}$")
    version: int = Field(default=VERSION, ge=1, le=VERSION)
    title: str = Field(default="", max_length=200)
    views: list[View] = Field(min_length=1, max_length=MOST_VIEWS)


def read_file(path: Path) -> Lesson:
    with reading(path), path_of(path).open("rb") as opened:
        head = opened.read(HEAD_BYTES)
    try:  # Piecewise, since the head can end within a character.
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(head)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Error(f"{path} is not UTF-8 text, in line {line:,}. Save it as UTF-8.") from None
    return read(text, str(path))


def read(text: str, where: str) -> Lesson:
    """From its JSON, or from an exported page."""
    found = IN_PAGE.search(text) if text.lstrip().startswith("<") else None
    data = None
    try:
        data = json.loads(found[1] if found else text, object_hook=_meant)
    except json.JSONDecodeError as error:
        if "{" in text and not text.lstrip().startswith("<"):
            raise Error(
                f"{where} is not valid JSON, in line {error.lineno:,}, column {error.colno:,}: "
                f"{error.msg.removesuffix(' at')}. Mend it there."
            ) from None
    except (ValueError, RecursionError):
        pass
    if not isinstance(data, dict) or data.get("format", FORMAT) != FORMAT or "views" not in data:
        raise Error(
            f"{where} is not a lesson, or it is damaged. Give an HTML file that exploded exported, "
            "or a lesson's JSON."
        )
    if isinstance(version := data.get("version"), int) and version > VERSION:
        raise Error(
            f"{where} is a lesson of format version {version}, and this exploded reads up to "
            f"{VERSION}. Upgrade exploded."
        )
    lesson = checked(data, where)
    for view in lesson.views if found else []:
        view.link = urlencode(salvaged(view.link), safe=",:;", errors="replace")
    return lesson


def _meant(entries: dict[str, object]) -> dict[str, object]:
    """Without nulls and an author's own keys. A misspelt key stays, to be refused."""
    keys = [*Lesson.model_fields, *View.model_fields]
    return {
        key: value
        for key, value in entries.items()
        if value is not None and get_close_matches(key[:40].lower(), keys, cutoff=0.75)
    }


def checked(data: object, where: str) -> Lesson:
    try:
        return Lesson.model_validate(data)
    except ValidationError as error:
        cause = error.errors()[0]
        place = ".".join(map(str, cause["loc"]))[:200]
        raise Error(f"{where}: {place}: {cause['msg']}.") from None
