"""A model's id on Hugging Face, from what someone has typed or pasted."""

import re

from exploded.errors import Error

ID = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
URL = re.compile(r"(?:(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/|hf://)([^?#]*).*", re.I)
NOT_MODELS = ("datasets", "spaces", "collections", "papers", "docs", "blog")
# How many steps follow each at the top of a branch: the branch, and for some a file.
VIEWS = {"tree": 1, "commit": 1, "blob": 2, "resolve": 2, "raw": 2}


def hub_id(text: str) -> str | None:
    """`owner/name`, from that or from the address of one of the model's pages."""
    text = text.strip()
    if url := URL.fullmatch(text):
        steps = url[1].strip("/").split("/")
        if len(steps) < 2 or steps[0] in NOT_MODELS:
            raise Error(
                f"{text[:200]} is not a model's page. Give one like huggingface.co/owner/name."
            )
        view, place = "".join(steps[2:3]), steps[3:]  # Such as blob, and main/config.json.
        if view in VIEWS and (place[:1] != ["main"] or len(place) > VIEWS[view]):
            raise Error(
                f"{text[:200]} names a branch, a commit or a subfolder, and only the top of the "
                "main branch is fetched. Get it with `hf download`, and give its folder."
            )
        text = "/".join(steps[:2])
    return text if ID.fullmatch(text) else None
