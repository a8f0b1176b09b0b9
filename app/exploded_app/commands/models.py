from typing import Annotated, Any

import typer

import exploded
from exploded.basics.wording import in_units, table
from exploded.checkpoints import cache
from exploded.checkpoints.folder import Folder
from exploded.loading.built_in import BUILT_IN
from exploded.loading.presets import PRESETS
from exploded.loading.sources import Source, resolve
from exploded_app.commands.options import Json
from exploded_app.commands.terminal import say, say_json

COUNTS = ("parameters", "blocks", "width", "heads", "context")


def models(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Presets, Hugging Face ids or folders.", show_default="every preset"),
    ] = None,
    json: Json = False,
) -> None:
    """List the models, with their sizes and whether their weights are on this machine."""
    facts = [described(name) for name in names or PRESETS]
    if json:
        return say_json(facts)
    rows = [[each["id"], *(f"{each[count]:,}" for count in COUNTS), state(each)] for each in facts]
    say(table([["model", *COUNTS, "weights"], *rows], "<>>>>><"))


def described(name: str) -> dict[str, Any]:
    source = resolve(name)
    blueprint = exploded.describe(source)
    spec = blueprint.spec
    return {
        "id": name,
        "name": blueprint.name,
        "parameters": blueprint.parameters,
        "blocks": spec.blocks + spec.encoder_blocks,
        "width": spec.width,
        "heads": spec.heads,
        "context": spec.context,
        **weights(source),
    }


def weights(source: Source) -> dict[str, Any]:
    facts: dict[str, Any] = {"state": "ready", "folder": None, "bytes": None, "gated": False}
    if not isinstance(source, Folder):
        if source.id in BUILT_IN:
            return facts
        facts["gated"] = source.gated
        if not (source.hub_id and (cached := cache.cached(source.hub_id))):
            state = "absent" if source.hub_id else "unpublished"
            return facts | {"state": state, "bytes": source.download_bytes}
        source = cached
    size = sum(file.stat().st_size for file in source.weight_files())
    return facts | {"folder": str(source.path), "bytes": size}


def state(facts: dict[str, Any]) -> str:
    if facts["state"] == "ready":
        return f"on disk, {in_units(facts['bytes'])}" if facts["folder"] else "built in"
    if facts["state"] == "unpublished":
        return "not published"
    size = f", {in_units(facts['bytes'])}" if facts["bytes"] else ""
    return f"to download{size}{', gated' if facts['gated'] else ''}"
