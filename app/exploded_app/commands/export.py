from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

import exploded
from exploded import Error
from exploded.hosting import (
    check_room,
    choose_device,
    in_units,
    path_of,
    plural,
    start_of,
    whole_file,
)
from exploded_app.commands import prompt
from exploded_app.commands.options import Device, DeviceName, Surveys
from exploded_app.commands.terminal import note, progress

MODEL_HELP = "The prompt's model, or a folder that the views name. Repeatable."
DOCTYPE = b"<!doctype html>"


def export(
    text: Annotated[str | None, typer.Argument(help="A prompt, for a lesson of one view.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file.")] = Path("lesson.html"),
    link: Annotated[
        list[str] | None, typer.Option(help="A view: the page's address. Repeatable.")
    ] = None,
    lesson: Annotated[
        Path | None, typer.Option(help="Take the views from a lesson's JSON or HTML file.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The lesson's title.")] = None,
    model: Annotated[
        list[str] | None,
        typer.Option("--model", "-m", metavar="NAME", help=MODEL_HELP, show_default="gpt2"),
    ] = None,
    file: prompt.File = None,
    ids: prompt.Ids = None,
    pair: prompt.Pair = None,
    target: prompt.Target = None,
    chat: prompt.Chat = False,
    bos: prompt.Bos = None,
    edit: prompt.Edits = None,
    survey: Surveys = None,
    device: Device = DeviceName.auto,
) -> None:
    """Write a lesson: one HTML file that shows real runs with no server and no network.

    For example: exploded export "The capital of France is" -o france.html
    """
    from exploded_app.lesson import views
    from exploded_app.lesson.export import Export
    from exploded_app.models.catalogue import Catalogue
    from exploded_app.runs.store import RunStore

    output = path_of(output)
    check_output(output, file)
    earlier = views.read_file(lesson) if lesson else None
    listed = [*(earlier.views if earlier else []), *(views.View(link=each) for each in link or [])]
    fields = {"target": target, "chat": "on" if chat else None, "edits": edit and ";".join(edit)}
    fields["pair"] = pair
    fields["bos"] = None if bos is None else "on" if bos else "off"
    is_prompted = not listed or any(each is not None for each in (text, file, ids))
    if is_prompted:
        given = prompt.prompt_of(text, file, ids)
        if isinstance(given, str):
            fields["prompt"] = given
        elif not given:
            raise Error("--ids has no token in it. Give it whole numbers: 464,3139.")
        else:
            fields["ids"] = ",".join(map(str, given))
        filled = {name: value for name, value in fields.items() if value is not None}
        listed.append(views.View(link=urlencode(filled, errors="surrogatepass")))
    elif any(value is not None for value in fields.values()):
        raise Error(
            "--pair, --target, --chat, --bos and --edit go with a prompt. A link has its own."
        )
    heading = title if title is not None else earlier.title if earlier else ""
    whole = views.checked({"title": heading, "views": listed}, "The lesson")
    catalogue = Catalogue(choose_device(device.value), *model or [])
    if is_prompted and not catalogue.is_ready(catalogue.default):
        exploded.download(catalogue.default.source, device=catalogue.device)
    catalogue.name_surveys(survey or [])
    planned = Export(RunStore(catalogue), whole, typed=len(link or []) + is_prompted)
    check_room(output, planned.size, "shorter prompts or fewer views")
    with progress("Exporting", "step") as advance:
        html = planned.html(advance)
    with whole_file(output) as opened:
        opened.write(html)
    note(f"Saved {plural(len(listed), 'view')} in {output} ({in_units(len(html))}).")


def check_output(output: Path, prompt_file: Path | None) -> None:
    """A slip of the hand must not cost a lesson's JSON, a prompt or a model's file."""
    check_room(output)
    start = start_of(output, len(DOCTYPE))
    if start not in (b"", DOCTYPE) and output.resolve().suffix.lower() not in (".html", ".htm"):
        raise Error(f"{output} is not a page, and would be replaced. Give -o a name in .html.")
    if prompt_file and prompt_file.resolve() == output.resolve():
        raise Error(f"{output} is the prompt, and would be replaced. Give -o another name.")
