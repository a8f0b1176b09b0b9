"""The random checkpoints of encoders and classifiers, with a WordPiece vocabulary beside them."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import exploded

CHECKPOINTS = Path(__file__).parent / "engine" / "fixtures" / "checkpoints"
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "cat", "dog", "sat", "ran", "play"]
WORDS += ["##ing", ".", "a", "on", "mat", *"bcdefghijklmnopqrstuv"]
SCRATCH = TemporaryDirectory()


@cache
def folder(case):
    copy = shutil.copytree(CHECKPOINTS / case, Path(SCRATCH.name, case))
    if "bert" in case:
        (copy / "vocab.txt").write_text("\n".join(WORDS) + "\n")
        (copy / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    return copy


@cache
def worded(case, device="cpu"):
    return exploded.load(folder(case), device)
