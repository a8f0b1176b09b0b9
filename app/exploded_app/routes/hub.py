"""Adding a model from Hugging Face to those that the server offers."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from exploded_app.routes import Store
from exploded_app.routes.models import summary
from exploded_app.schemas import ModelSummary

router = APIRouter()


class HubModel(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(max_length=1000, description="`owner/name`, or the address of its page.")


@router.post("/models")
def add_model(store: Store, model: HubModel) -> ModelSummary:
    """Offer a Hugging Face model, from its config.json alone. Asking again changes nothing."""
    return summary(store.catalogue, store.catalogue.add(model.id))
