"""The program that runs transformers for us: a line of JSON in, and a line of JSON out.

It is run as a script by `library.py`, and imports nothing of exploded.
"""

import faulthandler
import json
import os
import sys
from base64 import b64decode
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def resolve(name: str, files: dict[str, str]) -> dict[str, Any]:
    """What AutoTokenizer makes of these files. It has rules for some models by their `name`."""
    with TemporaryDirectory() as scratch, chdir(scratch):
        for file, content in files.items():
            Path(name, file).parent.mkdir(parents=True, exist_ok=True)
            Path(name, file).write_bytes(b64decode(content))
        tokenizer = _tokenizer(Path(name))
    backend, templates = tokenizer.backend_tokenizer, tokenizer.chat_template
    tidies = tokenizer.clean_up_tokenization_spaces and type(backend.model).__name__ != "BPE"
    return {
        "pipeline": _quick_to_read(backend.to_str()),
        "bos": tokenizer.bos_token_id if tokenizer.bos_token else None,
        "splits_special": bool(tokenizer.split_special_tokens),
        "tidies": bool(tidies),
        "template": templates.get("default") if isinstance(templates, dict) else templates,
        "special_tokens": tokenizer.special_tokens_map,
    }


def _tokenizer(folder: Path) -> Any:
    import tokenizers
    import transformers

    def load(kind: Any) -> Any:
        return kind.from_pretrained(
            folder.as_posix(), local_files_only=True, trust_remote_code=False
        )

    saved, config = folder / "tokenizer.json", json.loads((folder / "config.json").read_bytes())
    settings = transformers.models.auto.tokenization_auto.get_tokenizer_config(folder)
    if saved.is_file() and not (settings.get("tokenizer_class") or config.get("tokenizer_class")):
        # The class is then guessed from the architecture, and would make nonsense of a vocabulary
        # of another kind, such as whole words under GPT-2's class.
        names = transformers.models.auto.tokenization_auto.TOKENIZER_MAPPING_NAMES
        guess = getattr(transformers, names.get(config.get("model_type")) or "", None)
        model = tokenizers.Tokenizer.from_file(str(saved)).model
        if not isinstance(model, getattr(guess, "model", None) or object):
            return load(transformers.TokenizersBackend)

    tokenizer = load(transformers.AutoTokenizer)
    kind = type(tokenizer).__name__
    if not isinstance(tokenizer, transformers.TokenizersBackend):
        raise ValueError(f"its class, {kind}, has no form that the tokenizers library can run")
    # A class that finds none of its files makes up a vocabulary of its special tokens.
    if not saved.is_file() and len(tokenizer) - len(tokenizer.added_tokens_decoder) < 2:
        wanted = " and ".join(sorted({*tokenizer.vocab_files_names.values()} - {saved.name}))
        raise ValueError(f"its class, {kind}, found no vocabulary in {wanted or saved.name}")
    return tokenizer


def _quick_to_read(pipeline: str) -> str:
    """Merges load a fifth sooner as lines than as pairs, where a line can hold them."""
    whole = json.loads(pipeline)
    lines = [" ".join(pair) for pair in whole["model"].get("merges", ())]
    if not lines or any(line.count(" ") != 1 or line.startswith("#version") for line in lines):
        return pipeline
    whole["model"]["merges"] = lines
    return json.dumps(whole, ensure_ascii=False, separators=(",", ":"))


def render(template: str, messages: list[dict[str, Any]], special_tokens: dict[str, str]) -> Any:
    """As transformers' pipeline does, this lets the model go on with a last message of its own."""
    from transformers import PreTrainedTokenizerBase

    begun = messages[-1]["role"] == "assistant"
    return PreTrainedTokenizerBase().apply_chat_template(
        messages,
        chat_template=template,
        add_generation_prompt=not begun,
        continue_final_message=begun,
        tokenize=False,
        **special_tokens,
    )


def main() -> None:
    # Where these are installed, transformers would spend seconds on importing them.
    sys.modules.update(dict.fromkeys(("torch", "torchvision", "torchaudio")))  # type: ignore[arg-type]
    # Whatever a library prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    jobs: dict[str, Any] = {"resolve": resolve, "render": render}
    for line in sys.stdin.buffer:
        job, seconds, arguments = json.loads(line)
        try:
            import transformers  # noqa: F401  Before the clock starts.

            faulthandler.dump_traceback_later(seconds, exit=True)
            answer = json.dumps({"result": jobs[job](**arguments)})
        except BaseException as error:  # A panic in Rust is no Exception.
            answer = json.dumps({"fault": str(error) or type(error).__name__})
        faulthandler.cancel_dump_traceback_later()
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
