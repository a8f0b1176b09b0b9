import secrets
from typing import Annotated

import typer

from exploded.analysis.sampling import Sampling
from exploded.hosting import Continuation, chosen
from exploded_app.commands import prompt
from exploded_app.commands.options import Device, DeviceName, Json, ModelName, Only
from exploded_app.commands.terminal import note, progress, say, say_json


def generate(
    text: prompt.Text = None,
    model: ModelName = "gpt2",
    file: prompt.File = None,
    ids: prompt.Ids = None,
    messages: prompt.MessagesFile = None,
    target: prompt.Target = None,
    target_ids: prompt.TargetIds = None,
    chat: prompt.Chat = False,
    bos: prompt.Bos = None,
    edit: prompt.Edits = None,
    max_tokens: Annotated[int, typer.Option("--max-tokens", "-n", min=1, help="At most.")] = 20,
    temperature: Annotated[float, typer.Option(help="0 always takes the likeliest token.")] = 1.0,
    top_k: Annotated[int | None, typer.Option(help="Draw from this many tokens.")] = None,
    top_p: Annotated[float, typer.Option(help="Draw from this much of the probability.")] = 1.0,
    seed: Annotated[int | None, typer.Option(min=0, help="Gives the same text again.")] = None,
    save: prompt.Save = None,
    only: Only = None,
    json: Json = False,
    device: Device = DeviceName.auto,
) -> None:
    """Let the model continue a prompt, and print its text as it comes.

    For example: exploded generate "Monday, Tuesday," --temperature 0
    """
    prompt.check_saving(save, only)
    sampling = Sampling(temperature, top_k, top_p)
    seed = secrets.randbelow(2**32) if seed is None else seed
    given = prompt.prompt_of(text, file, ids, messages), prompt.target_of(target, target_ids)
    run = start = prompt.Request(*given, bos, chat, edit or []).run(model, device.value)
    start.model.check_writes()
    chosen(start, only)  # A mistyped glob is refused before the long part.

    # A decoder's start token is no part of its text.
    written = Continuation(run.model.tokenizer, run.ids[bool(run.source_ids) :])
    with progress("Writing", "token") as advance:
        for run in start.continuations(max_tokens, sampling, seed):
            piece = "" if run.ended else written.add(run.ids[-1])
            if json:
                advance(len(run.ids) - len(start.ids), max_tokens)
            else:
                say(piece, end="")
    rest = written.rest()

    stop = run.stop_reason(start)
    if not json:
        say(rest)
    if stop == "context":
        note(f"Stopped at {len(run.ids):,} tokens, which is all that {run.model.name} takes.")
    prompt.save(run, save, only)
    if json:
        say_json(
            {
                "model": model,
                "revision": run.model.revision,
                "seed": seed,
                "text": written.text,
                "stop": stop,
                "ids": run.ids,
                "tokens": run.tokens[len(start.ids) :],
            }
        )
