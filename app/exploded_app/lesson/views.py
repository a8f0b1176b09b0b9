"""What an author keeps, and every later release must read. docs/lessons.md describes it."""

import json
import re
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from exploded import Error
from exploded.errors import reading

FORMAT, VERSION = "exploded-lesson", 1
MOST_VIEWS = 100
HEAD_BYTES = 2**23  # The views stand at the top of a page, which can be far larger.
IN_PAGE = re.compile(r'<script type="application/json" id="exploded-lesson">([^<]*)')


class View(BaseModel):
    title: str = Field(default="", max_length=200)
    note: str = Field(default="", max_length=5000, description="Plain text.")
    link: str = Field(description="What follows `#` in the page's address.")


class Lesson(BaseModel):
    format: str = Field(default=FORMAT, pattern=f"^{FORMAT}$")
    version: int = Field(default=VERSION, ge=1, le=VERSION)
    title: str = Field(default="", max_length=200)
    views: list[View] = Field(min_length=1, max_length=MOST_VIEWS)


def read_file(path: Path) -> Lesson:
    with reading(path), path.expanduser().open("rb") as opened:
        return read(opened.read(HEAD_BYTES).decode("utf-8-sig", "replace"), str(path))


def read(text: str, where: str) -> Lesson:
    """From its JSON, or from an exported page."""
    found = IN_PAGE.search(text) if text.lstrip().startswith("<") else None
    try:
        data = json.loads(found[1] if found else text)
    except (ValueError, RecursionError):
        data = None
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
    return checked(data, where)


def checked(data: object, where: str) -> Lesson:
    try:
        return Lesson.model_validate(data)
    except ValidationError as error:
        cause = error.errors()[0]
        raise Error(f"{where}: {'.'.join(map(str, cause['loc']))}: {cause['msg']}.") from None
