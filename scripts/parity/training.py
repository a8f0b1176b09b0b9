"""torch's AdamW on transformers' Llama, from exploded's first weights and on its batches."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from . import reference

NAME, STEPS, CELLS = "training", 20, 32
TEXT = "Où est l’été? 東京 🙂 a\tb  c , d .\n" * 20


def opened(step: Any) -> tuple[Any, Any]:
    """The model and the tokenizer that transformers makes of a step's folder."""
    with TemporaryDirectory() as folder:
        step.save(folder)
        model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
        return model, AutoTokenizer.from_pretrained(folder)


def trained(model: Any, batches: Any) -> Iterator[float]:
    """Each batch's loss, once its update has been made."""
    torch.set_grad_enabled(True)
    optimizer = torch.optim.AdamW(model.parameters(), 0.005, (0.9, 0.98), weight_decay=0.01)
    for batch in batches:
        logits = model(torch.from_numpy(batch.ids), use_cache=False).logits
        labels = torch.from_numpy(np.where(batch.counted, batch.targets, -100))
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss.item()


def write() -> None:
    import exploded

    for settings in ({"task": "sort", "heads": 4}, {"task": "text", "text": TEXT, "blocks": 3}):
        check_folder([*exploded.train(**settings, steps=STEPS)][-1])  # type: ignore[arg-type]
    steps = list(exploded.train("repeat", seed=0, steps=STEPS - 1))
    model, tokenizer = opened(steps[0])
    found = {"losses": np.array([*trained(model, [step.batch for step in steps])], np.float32)}
    ids = tokenizer.encode(steps[0].training.task.prompt)
    found["logits"] = model(torch.tensor([ids])).logits[0].detach().numpy()
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        found |= {name: own.copy() for name, own in exploded.load(Path(folder)).weights.items()}
    reference.save(NAME, ids, found, CELLS)


def check_folder(step: Any) -> None:
    model, tokenizer = opened(step)
    text = step.model.decode(step.batch.ids[0])
    run, given = step.model.run(text), tokenizer(text, return_tensors="pt")
    assert given.input_ids[0].tolist() == list(run.ids) and tokenizer.decode(run.ids) == text
    error = reference.relative_error(run["logits"], model(**given).logits[0].detach().numpy())
    print(f"{step.model.name}: transformers' logits are within {error:.1e}")
    assert error < reference.TOLERANCE
