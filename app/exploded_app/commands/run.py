from collections.abc import Sequence
from typing import Annotated

import typer

from exploded import Token
from exploded.hosting import table
from exploded_app.commands import prompt
from exploded_app.commands.options import Device, DeviceName, Json, ModelName, Only
from exploded_app.commands.terminal import quoted, say, say_json

MOST_LISTED = 40


def run(
    text: prompt.Text = None,
    model: ModelName = "gpt2",
    file: prompt.File = None,
    ids: prompt.Ids = None,
    messages: prompt.MessagesFile = None,
    pair: prompt.Pair = None,
    target: prompt.Target = None,
    target_ids: prompt.TargetIds = None,
    chat: prompt.Chat = False,
    bos: prompt.Bos = None,
    edit: prompt.Edits = None,
    top: Annotated[int, typer.Option(min=1, help="How many next tokens to list.")] = 5,
    save: prompt.Save = None,
    only: Only = None,
    json: Json = False,
    device: Device = DeviceName.auto,
) -> None:
    """Run a prompt, and print its tokens and the likeliest next ones.

    For example: exploded run "The capital of France is" --save out.npz --only '*.pattern'
    """
    prompt.check_saving(save, only)
    given = prompt.prompt_of(text, file, ids, messages), prompt.target_of(target, target_ids)
    result = prompt.Request(*given, bos, chat, edit or [], pair).run(model, device.value)
    # A run whose logits are NaN is saved all the same, to be looked into.
    prompt.save(result, save, only)
    likeliest = result.top(top) if result.model.spec.predicts else ()
    if json:
        return say_json(
            {
                "model": model,
                "revision": result.model.revision,
                "ids": result.ids,
                "tokens": result.tokens,
                "source": result.source_tokens,
                "top": likeliest,
            }
        )
    if result.source_ids:
        say(listed("source token", result.source_tokens) + "\n")
    say(listed("token", result.tokens))
    if likeliest:
        rows = [[f"{c.probability:.2%}", str(c.id), quoted(c.text)] for c in likeliest]
        say("\n" + table([["probability", "id", "next token"], *rows], ">><"))


def listed(title: str, tokens: Sequence[Token]) -> str:
    rows = []
    for at, token in enumerate(tokens):
        part = f"part of {quoted(token.character)}" if token.character else ""
        rows.append([str(at), str(token.id), quoted(token.text), part])
    if len(rows) > MOST_LISTED:
        rows[8:-8] = [["...", "", f"{len(rows) - 16:,} more, which --json lists", ""]]
    return table([["position", "id", title, ""], *rows], ">><<")
