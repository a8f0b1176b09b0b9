"""The device, the models, and their downloads."""

from typing import Annotated

from fastapi import APIRouter, Depends

from exploded.hosting.description import Counting, Design
from exploded_app.models.descriptions import description, health_of, summary
from exploded_app.models.entry import Entry
from exploded_app.routes import Store
from exploded_app.schemas import (
    Health,
    HubModel,
    ModelDescription,
    Models,
    ModelSummary,
)

router = APIRouter()
CountedFor = Annotated[Counting, Depends()]


@router.get("/health")
async def health(store: Store) -> Health:
    """The version, and the device that computes."""
    health = health_of(store.catalogue.device)
    health.device_reason = health.device_reason and store.catalogue.told(health.device_reason)
    return health


@router.get("/models")
def list_models(store: Store) -> Models:
    """Every model that this server offers, and whether its weights are here."""
    catalogue = store.catalogue
    entries, for_owner = catalogue.entries, catalogue.can_add
    return Models(
        default=catalogue.default.preset.id,
        can_add=for_owner,
        models=[summary(catalogue, entry) for entry in entries.values()],
        folders={id: str(each.folder) for id, each in entries.items() if for_owner and each.folder},
    )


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
    store.catalogue.downloader.cancel(entry)
    return summary(store.catalogue, entry)


@router.post("/models/{id:path}/reload")
def reload_model(store: Store, id: str) -> ModelSummary:
    """Take the latest save of a model whose files have `changed`. Its earlier runs become 404s."""
    return summary(store.catalogue, store.catalogue.cache.reload(id))


@router.get("/models/{id:path}")
def describe_model(store: Store, id: str, counting: CountedFor) -> ModelDescription:
    """A model's parts and exact counts, which need no weights.

    Bytes are counted as `number_type`, and the KV cache for `batch_size` texts of `context_length`.
    """
    return description(store.catalogue, store.catalogue.find(id), counting)


@router.get("/design")
def describe_design(
    store: Store, design: Annotated[Design, Depends()], counting: CountedFor
) -> ModelDescription:
    """The blueprint of a model with these choices."""
    return description(store.catalogue, Entry.designed(design.blueprint()), counting)
