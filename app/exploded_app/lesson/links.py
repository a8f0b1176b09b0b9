"""What the page asks of the engine when it opens a link. A test holds it to `selection/run.ts`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args
from urllib.parse import urlencode

from exploded import Error
from exploded.analysis import sweeps
from exploded.analysis.sampling import PLAIN, Sampling
from exploded_app.lesson.fields import RANGES, split
from exploded_app.lesson.on_show import sweep_patches
from exploded_app.lesson.pair_links import BLANK, read_pairs
from exploded_app.routes.circuits import CircuitRecipe
from exploded_app.routes.shown import Examples, Focus
from exploded_app.runs import edit_links
from exploded_app.runs.recipes import READING
from exploded_app.schemas import MOST_EDITS, MOST_WINDOW, ModelSummary, Prompt, Recipe, SweepRecipe

COMPARED = "gpt2,llama-3-8b"
MOST_COMPARED = 6
MOST_PAIRS = 64


@dataclass(frozen=True)
class Link:
    """As in the page, a field that cannot be read counts as left out."""

    fields: dict[str, str]

    @classmethod
    def of(cls, text: str) -> "Link":
        return cls(split(text))

    def __str__(self) -> str:
        return urlencode(self.fields, safe=",:;")

    def wholes(self, name: str) -> list[int] | None:
        return wholes(self.fields.get(name, ""))

    def whole(self, name: str) -> int | None:
        found = self.wholes(name) or []
        return found[0] if len(found) == 1 else None

    def flag(self, name: str) -> bool | None:
        return {"on": True, "off": False}.get(self.fields.get(name, ""))

    def between(self, name: str) -> float | None:
        least, most = RANGES[name]
        with suppress(ValueError):
            value = float(self.fields.get(name, ""))
            return value if least <= value <= most else None
        return None

    def focus(self, vocabulary: int) -> Focus:
        temperature, words = self.between("temperature"), ("track", "toward", "against")
        steps = [step.partition("*") for step in self.fields.get("walk", "").split()]
        ids = {name: self.whole(name) for name in words}
        return Focus(
            **{name: self.whole(name) for name in ("position", "unit", "terms")},
            **{name: id if (id or 0) < vocabulary else None for name, id in ids.items()},
            alone=self.fields.get("against") == "none",
            sloped=self.fields.get("plates") in ("gradient", "product"),
            in_encoder=self.fields.get("tower") == "encoder",
            whole=self.fields.get("by", "cut") if self.flag("whole") else None,
            source=None,
            baseline=None,
            fields=self.fields,
            examples=self.examples,
            composes=bool(self.flag("composes")),
            sampling=Sampling(
                PLAIN.temperature if temperature is None else temperature,
                self.whole("top_k") or None,
                self.between("top_p") or PLAIN.top_p,
            ),
            walk=[(name, index) for name, _, text in steps if (index := wholes(text))],
        )

    @property
    def examples(self) -> Examples | None:
        """While it shows examples, the page keeps their block, and unit or head, in the link."""
        get = self.fields.get
        kind = {"unit-examples": "mlp", "head-examples": "attn"}.get(get("tab", ""))
        block, number = self.whole("block"), self.whole("unit" if kind == "mlp" else "head")
        is_covered = get("mode", "about") != "about" or (self.flag("whole") and not get("full"))
        parts = "mlp." if kind == "mlp" else ("attn.pattern", "attn.scores")
        is_its_part = get("part", "attn.pattern").startswith(parts)
        if kind is None or block is None or number is None or is_covered or not is_its_part:
            return None
        return Examples(kind, block, number, self.whole("expert"))

    @property
    def blueprints(self) -> list[str]:
        """The models that its sheets show."""
        listed = self.fields.get("compare", "").strip(",") or COMPARED
        compared = dict.fromkeys(filter(None, listed.split(",")))
        shown = {"compare": [*compared][:MOST_COMPARED], "design": [self.fields.get("from", "")]}
        return [id for id in shown.get(self.fields.get("sheet", ""), []) if id]

    def recipe(self, model: ModelSummary) -> Recipe | None:
        """`None` for a blueprint."""
        if model.state != "ready":
            if self.fields.keys() & {"prompt", "ids", "swept"} and model.hub_id:
                raise Error(
                    f"The weights of {model.name} are not on this machine. Get them with `exploded "
                    f"download {model.id}`, or take the prompt out to show its blueprint."
                )
            return None
        wrapping, ids = self._wrapping(model), self.wholes("ids")
        given = {"prompt": self.fields.get("prompt", model.prompt), **wrapping}
        if model.target is not None:
            if "prompt" not in self.fields and (source := self.wholes("source_ids")):
                given = {"ids": source}
            given["target"] = ids or self.fields.get("target", model.target)
        elif ids:
            given = {"ids": ids}
        listed = edit_links.parse([self.fields.get("edits", "")], **wrapping)
        if len(listed) > MOST_EDITS:
            raise Error(
                f"The link has {len(listed):,} edits, and the limit is {MOST_EDITS}. Join some: "
                "one edit can cover a slice."
            )
        for edit in listed:
            if edit.kind in READING and edit.source and model.target is not None:
                edit.source.target = ids[: edit.length] if ids else given["target"]
        positions = self.flag("positions") is not False
        return Recipe(model=model.id, **given, positions=positions, edits=listed)

    def second(self, model: ModelSummary, run: Recipe) -> Recipe | None:
        """The run that the whole model's view patches from."""
        if not (self.flag("whole") and self.fields.get("by") in ("patch", "circuit")):
            return None
        own = run.model_dump(include={"model", "target", "positions"}) | self._wrapping(model)
        return Recipe(prompt=text, **own) if (text := self.fields.get("source")) else None

    def sweep(self, model: ModelSummary, run: Recipe, likeliest: int) -> SweepRecipe:
        """`sweeps/state.ts`'s. `likeliest` is measured where the link has no word."""
        own, choices = {name: self.fields.get(name, "") for name in BLANK}, self._choices()
        more = self._more_pairs("sweep")
        wrapping = self._wrapping(model) | {"target": run.target}
        prompts = [run.model_dump(include=set(Prompt.model_fields))]
        prompts += [{"prompt": pair["prompt"], **wrapping} for pair in more]
        patches = sweep_patches(self.fields)
        across = patches and self.flag("from_baseline")
        other = (across and self.fields.get("baseline")) or None
        for prompt, pair in zip(prompts, [own, *more], strict=True):
            if patches and not other:
                prompt["source"] = {"prompt": pair["source"], **wrapping}
            if "measure" not in choices:
                prompt["toward"] = pair["word"] or own["word"] or likeliest
                prompt["against"] = pair["rival"] or None
        edits = run.edits if self.flag("sweep_edited") else []
        given = {**choices, "pairs": prompts, "positions": run.positions, "edits": edits}
        return SweepRecipe.model_validate({"model": run.model, "source_model": other, **given})

    def _choices(self) -> dict[str, object]:
        """`sweeps/choices.ts`'s."""
        get, window = self.fields.get, self.whole("sweep_window") or 1
        is_known = (kind := get("sweep", "")) in sweeps.KINDS or kind.startswith("blocks.*.")
        choices: dict[str, object] = {"kind": kind if is_known else "patch_heads"}
        if get("sweep_values") in get_args(sweeps.Values):
            choices["values"] = get("sweep_values")
        if get("sweep_measure") in ("loss", "kl"):
            choices["measure"] = get("sweep_measure")
        if get("sweep_to"):
            return choices | {"to": get("sweep_to")}
        return choices | {"window": window if window <= MOST_WINDOW else 1}

    def circuit(self, model: ModelSummary, run: Recipe) -> CircuitRecipe | None:
        """`circuits/finding.ts`'s, if the view shows one."""
        own = {name: self.fields.get(name, "") for name in BLANK}
        if not (self.flag("whole") and self.fields.get("by") == "circuit" and own["source"]):
            return None
        more, wrapping = self._more_pairs("circuit"), self._wrapping(model)
        prompts = [run.model_dump(include=set(Prompt.model_fields))]
        prompts += [{"prompt": pair["prompt"], **wrapping} for pair in more]
        for prompt, pair in zip(prompts, [own, *more], strict=True):
            prompt["source"] = {"prompt": pair["source"], **wrapping}
            prompt["toward"] = pair["word"] or own["word"] or None
            prompt["against"] = pair["rival"] or None
        return CircuitRecipe.model_validate({"model": run.model, "pairs": prompts})

    def _more_pairs(self, of: str) -> list[dict[str, str]]:
        more = [BLANK | pair for pair in read_pairs(self.fields.get("pairs", ""))]
        if len(more) >= MOST_PAIRS:
            raise Error(f"The {of} has {len(more) + 1:,} pairs, and the limit is {MOST_PAIRS}.")
        return more

    def _wrapping(self, model: ModelSummary) -> dict[str, Any]:
        chat = model.chat if self.flag("chat") is None else bool(self.flag("chat"))
        pair = None if chat else self.fields.get("pair") or None
        return {"bos": None if chat else self.flag("bos"), "chat": chat, "pair": pair}


def wholes(text: str) -> list[int] | None:
    is_list = re.fullmatch("[0-9]{1,18}(, *[0-9]{1,18})*", text)
    return [int(word) for word in text.split(",")] if is_list else None
