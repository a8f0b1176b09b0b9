"""A model's id on Hugging Face, from what someone has typed or pasted."""

import re
from urllib.parse import unquote

from exploded.basics.errors import Error

ID = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
REVISION = re.compile(r"(?!.*\.\.)\w[\w.+-]{0,99}(/\w[\w.+-]{0,99}){0,3}", re.ASCII)
COMMIT = re.compile("[0-9a-f]{40}")
URL = re.compile(r"(?:(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/|hf://)([^?#]*).*", re.I)
NOT_MODELS = ("datasets", "spaces", "collections", "papers", "docs", "blog")
# How many steps follow each at the top of a branch: the branch, and for some a file.
VIEWS = {"tree": 1, "commit": 1, "blob": 2, "resolve": 2, "raw": 2}
# The hub's first models had no owner, and are still known without one.
OWNERS = {
    "openai-community": r"gpt2(-medium|-large|-xl)?|openai-gpt",
    "distilbert": r"distilgpt2|distil(bert|roberta)-base[\w-]*",
    "google-t5": r"t5-(small|base|large|3b|11b)",
    "google-bert": r"bert-(base|large)-[\w-]+",
    "FacebookAI": r"(xlm-)?roberta-(base|large)[\w-]*",
}
TRANSFORMER_LENS = {"gpt2-small": "gpt2", "gpt2-xs": "distilgpt2", "distil-gpt2": "distilgpt2"}


def hub_id(text: str) -> str | None:
    """`owner/name` or `owner/name@revision`, from that or the address of one of its pages."""
    text = text.strip()
    text, at, revision = (text, "", "") if URL.fullmatch(text) else text.partition("@")
    if url := URL.fullmatch(text):
        steps = url[1].strip("/").split("/")
        steps = _owned(steps[0]).split("/") + steps[1:]
        if len(steps) < 2 or steps[0] in NOT_MODELS:
            raise Error(
                f"{text[:200]} is not a model's page. Give one like huggingface.co/owner/name."
            )
        view, place = "".join(steps[2:3]), steps[3:]  # Such as blob, and main/config.json.
        if view in VIEWS and len(place) > VIEWS[view]:
            raise Error(
                f"{text[:200]} names a subfolder, and only the top of a repository is fetched. "
                "Get it with `hf download`, and give its folder."
            )
        text, at, revision = "/".join(steps[:2]).partition("@")
        if view in VIEWS and place:
            at, revision = "@", unquote(place[0])
    text = _owned(TRANSFORMER_LENS.get(text, text))
    if not ID.fullmatch(text):
        return None
    return joined(text, revision) if at else text


def joined(repository: str, revision: object) -> str:
    if not (isinstance(revision, str) and REVISION.fullmatch(revision)):
        raise Error(
            f"A revision is the name of a branch, a tag or a commit, not {revision!r:.200}."
        )
    return repository if revision == "main" else f"{repository}@{revision}"


def split(hub_id: str) -> tuple[str, str]:
    """The repository and the revision."""
    repository, _, revision = hub_id.partition("@")
    return repository, revision or "main"


def _owned(name: str) -> str:
    owners = (owner for owner, names in OWNERS.items() if re.fullmatch(names, name))
    return "/".join([*owners, name])
