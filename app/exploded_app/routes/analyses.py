"""Every analysis. Importing a module declares its own."""

from exploded_app.routes import (
    causes,
    experts,
    gradients,
    parting,
    paths,
    predictions,
    probes,
    stream,
    tensors,
)
from exploded_app.routes.declaration import ANALYSES, router

__all__ = [
    "ANALYSES",
    "causes",
    "experts",
    "gradients",
    "parting",
    "paths",
    "predictions",
    "probes",
    "router",
    "stream",
    "tensors",
]
