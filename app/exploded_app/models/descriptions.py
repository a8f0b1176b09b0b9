"""What a client is told of the device and the models."""

from typing import Literal

import exploded
from exploded.hosting import Device, step
from exploded.hosting.checker import LAYOUT
from exploded.hosting.description import (
    Counting,
    Design,
    describe_parts,
    describe_stacks,
    left_out,
    sizes_in,
)
from exploded_app.models.catalogue import Catalogue, Entry
from exploded_app.models.relatives import nearest, relative
from exploded_app.schemas import (
    Health,
    ModelDescription,
    ModelSummary,
    Progress,
)


def health_of(device: Device) -> Health:
    return Health(
        version=exploded.__version__,
        device=device.kind,
        device_name=device.name,
        device_reason=device.reason,
    )


@step()
def description(
    catalogue: Catalogue, entry: Entry, counting: Counting | None = None
) -> ModelDescription:
    counts, worked = entry.blueprint.worked(counting or Counting())
    return ModelDescription(
        **dict(summary(catalogue, entry)),
        spec=entry.blueprint.spec,
        labels=list(entry.blueprint.spec.labels),
        chances=entry.blueprint.spec.chances,
        mask_token=_mask_token(catalogue, entry),
        takes_pair=entry.blueprint.spec.takes_pair,
        counts=counts,
        worked_counts=worked,
        symbols=sizes_in(entry.blueprint.graph, worked),
        design=Design.nearest(entry.blueprint.spec),
        design_leaves_out=left_out(entry.blueprint.spec),
        sizes=dict(entry.blueprint.graph.sizes),
        stacks=describe_stacks(entry.blueprint.graph, entry.blueprint.spec.task),
        parts=describe_parts(entry.blueprint.graph),
        attentions=list(entry.blueprint.graph.attentions),
        buffer=list(LAYOUT) if entry.blueprint.spec.bare else [],
    )


def _mask_token(catalogue: Catalogue, entry: Entry) -> str | None:
    if entry.blueprint.spec.task != "masked_token":
        return None
    loaded = catalogue.loaded.get(entry.preset.id)
    tokenizer = loaded.tokenizer if loaded else entry.tokenizer()
    return None if tokenizer is None or tokenizer.mask is None else tokenizer.text(tokenizer.mask)


def summary(catalogue: Catalogue, entry: Entry) -> ModelSummary:
    preset, download = entry.preset, entry.download
    progress, failure = None, None
    state: Literal["ready", "absent", "downloading", "failed", "unpublished"]
    if download and download.running:
        state, progress = "downloading", Progress(done=download.done, total=download.total)
    elif catalogue.is_ready(entry):
        state = "ready"
    elif download and download.failure:
        state, failure = "failed", catalogue.told(download.failure)
    else:
        state = "absent" if preset.hub_id else "unpublished"
    loaded = catalogue.loaded.get(preset.id)
    has_template = loaded is not None and loaded.tokenizer.chat is not None
    small = relative(preset.id, entry.blueprint)
    near = small or nearest(preset.id, entry.blueprint)
    return ModelSummary(
        id=preset.id,
        name=preset.name,
        family=preset.family,
        note=preset.note,
        parameters=entry.blueprint.parameters,
        prompt=preset.prompt,
        target=preset.target if entry.blueprint.spec.encoder_blocks else None,
        # A model that opens on its relative's example takes that one's tasks too.
        tasks=(small if small and small.prompt == preset.prompt else preset).tasks,
        state=state,
        progress=progress,
        failure=failure,
        hub_id=preset.hub_id,
        chat=has_template if preset.chat is None else preset.chat,
        gated=preset.gated,
        download_bytes=preset.download_bytes,
        relative=small.id if small and small.id in catalogue.entries else None,
        nearest=near.id if near and near.id in catalogue.entries else None,
        shape=entry.blueprint.graph.shape_key,
        revision=entry.revision,
        changed=entry.has_changed,
    )
