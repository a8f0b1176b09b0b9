from collections.abc import Sequence
from typing import Annotated

import typer

from exploded import Candidate, Run, Token
from exploded.hosting import table
from exploded_app.commands import prompt
from exploded_app.commands.options import Device, DeviceName, Json, ModelName, Only
from exploded_app.commands.terminal import note, quoted, say, say_json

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
    top: Annotated[int, typer.Option(min=1, help="How many tokens or labels to list.")] = 5,
    save: prompt.Save = None,
    only: Only = None,
    json: Json = False,
    device: Device = DeviceName.auto,
) -> None:
    """Run a prompt, and print its tokens and the likeliest answers.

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
                "answer_position": result.answer_position,
                "top": likeliest,
                **({"labels": each} if (each := token_labels(result)) else {}),
            }
        )
    if result.source_ids:
        say(listed("source token", result.source_tokens) + "\n")
    labels = token_labels(result)
    say(listed("token", result.tokens, labels))
    if likeliest and not labels:
        say("\n" + answers(result, likeliest))
    elif not (likeliest or result.model.spec.bare):
        note(f"{result.model.name} has no head, and predicts nothing. --save keeps its vectors.")


def token_labels(run: Run) -> list[Candidate]:
    """Each token's likeliest, if the model labels tokens."""
    is_labelled = run.model.spec.task == "token_label"
    return [run.top(1, at)[0] for at in range(len(run.ids))] if is_labelled else []


def answers(run: Run, top: Sequence[Candidate]) -> str:
    spec = run.model.spec
    titles = {"next_token": "next token", "masked_token": f"token at {run.answer_position}"}
    header = ["score" if spec.chances == "none" else "probability", "id"]
    rows = [[*header, titles.get(spec.task, "label")]]
    for each in top:
        value = f"{each.logit:.4g}" if spec.chances == "none" else f"{each.probability:.2%}"
        rows.append([value, str(each.id), quoted(each.text)])
    return table(rows, ">><") + filled(run)


def filled(run: Run) -> str:
    """The text with the likeliest token in each gap, after a blank line. Empty with no gap."""
    tokenizer = run.model.tokenizer
    if run.model.spec.task != "masked_token" or tokenizer.mask not in run.ids:
        return ""
    words = [(at, id) for at, id in enumerate(run.ids) if id not in tokenizer.special]
    ids = [run.top(1, at)[0].id if id == tokenizer.mask else id for at, id in words]
    return f"\n\nfilled in: {quoted(run.model.decode(ids))}"


def listed(title: str, tokens: Sequence[Token], labels: Sequence[Candidate] = ()) -> str:
    rows = []
    for at, token in enumerate(tokens):
        part = f"part of {quoted(token.character)}" if token.character else ""
        label = f"{quoted(labels[at].text)} {labels[at].probability:.2%} " if labels else ""
        rows.append([str(at), str(token.id), quoted(token.text), f"{label}{part}".strip()])
    if len(rows) > MOST_LISTED:
        rows[8:-8] = [["...", "", f"{len(rows) - 16:,} more, which --json lists", ""]]
    return table([["position", "id", title, "label" if labels else ""], *rows], ">><<")
