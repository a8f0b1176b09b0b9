"""The device, the models, and their downloads."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends

import exploded
from exploded.counts import flops, part_parameters
from exploded.design import Design
from exploded.devices import Device
from exploded.graph import Graph
from exploded.pace import step
from exploded.packed.layout import LAYOUT
from exploded.presets import Preset
from exploded_app.models.catalogue import Catalogue, Entry
from exploded_app.models.relatives import relative
from exploded_app.routes import Store
from exploded_app.schemas import (
    Health,
    HubModel,
    ModelDescription,
    Models,
    ModelSummary,
    PartDescription,
    Progress,
    WeightDescription,
)

router = APIRouter()


@router.get("/health")
async def health(store: Store) -> Health:
    """The version, and the device that computes."""
    return health_of(store.catalogue.device)


def health_of(device: Device) -> Health:
    return Health(
        version=exploded.__version__,
        device=device.kind,
        device_name=device.name,
        device_reason=device.reason,
    )


@router.get("/models")
def list_models(store: Store) -> Models:
    """Every model that this server offers, and whether its weights are here."""
    catalogue = store.catalogue
    models = [summary(catalogue, entry) for entry in catalogue.entries.values()]
    return Models(default=catalogue.default.preset.id, can_add=catalogue.can_add, models=models)


@router.post("/models")
def add_model(store: Store, model: HubModel) -> ModelSummary:
    """Offer a Hugging Face model, from its config.json alone. Asking again changes nothing."""
    return summary(store.catalogue, store.catalogue.add(model.id))


@router.post("/models/{id:path}/download")
def start_download(store: Store, id: str) -> ModelSummary:
    """Start fetching a model's weights. The list of models shows how far it is."""
    entry = store.catalogue.find(id)
    store.catalogue.start_download(entry)
    return summary(store.catalogue, entry)


@router.delete("/models/{id:path}/download")
def cancel_download(store: Store, id: str) -> ModelSummary:
    """Stop fetching a model's weights."""
    entry = store.catalogue.find(id)
    store.catalogue.cancel_download(entry)
    return summary(store.catalogue, entry)


@router.get("/models/{id:path}")
def describe_model(store: Store, id: str) -> ModelDescription:
    """A model's parts and exact counts, which need no weights."""
    return description(store.catalogue, store.catalogue.find(id))


@router.get("/design")
def describe_design(store: Store, design: Annotated[Design, Depends()]) -> ModelDescription:
    """The blueprint of a model with these choices."""
    blueprint = design.blueprint()
    entry = Entry(Preset("design", blueprint.name), "", described=blueprint)
    return description(store.catalogue, entry)


@step()
def description(catalogue: Catalogue, entry: Entry) -> ModelDescription:
    return ModelDescription(
        **dict(summary(catalogue, entry)),
        spec=entry.blueprint.spec,
        counts=entry.blueprint.counts,
        parts=parts(entry.blueprint.graph),
        attentions=list(entry.blueprint.graph.attentions),
        buffer=list(LAYOUT) if entry.blueprint.spec.bare else [],
    )


def summary(catalogue: Catalogue, entry: Entry) -> ModelSummary:
    preset, download = entry.preset, entry.download
    progress, failure = None, None
    state: Literal["ready", "absent", "downloading", "failed", "unpublished"]
    if download and download.running:
        state, progress = "downloading", Progress(done=download.done, total=download.total)
    elif catalogue.is_ready(entry):
        state = "ready"
    elif download and download.failure:
        state, failure = "failed", download.failure
    else:
        state = "absent" if preset.hub_id else "unpublished"
    loaded = catalogue.loaded.get(preset.id)
    small = relative(preset.id, entry.blueprint)
    return ModelSummary(
        id=preset.id,
        name=preset.name,
        family=preset.family,
        note=preset.note,
        parameters=entry.blueprint.parameters,
        prompt=preset.prompt,
        target=preset.target if entry.blueprint.spec.encoder_blocks else None,
        state=state,
        progress=progress,
        failure=failure,
        hub_id=preset.hub_id,
        chat=preset.chat or (loaded is not None and loaded.tokenizer.chat is not None),
        gated=preset.gated,
        download_bytes=preset.download_megabytes and preset.download_megabytes * 10**6,
        relative=small.id if small and small.id in catalogue.entries else None,
    )


def parts(graph: Graph) -> list[PartDescription]:
    parameters = part_parameters(graph)
    return [
        PartDescription(
            name=part.name,
            op=part.op.kind,
            stack=part.stack,
            block=part.block,
            on_source=part.on_source,
            mask=part.op.mask,
            reads=graph.reads(part),
            weights=[
                WeightDescription(
                    name=name, axes=list(graph.axes[name]), shape=list(graph.shape(name))
                )
                for name in graph.weights_of(part)
            ],
            axes=list(part.axes),
            shape=[graph.sizes.get(axis) for axis in part.axes],
            parameters=parameters[part.name],
            flops=flops(graph, part),
        )
        for part in graph.parts.values()
    ]
