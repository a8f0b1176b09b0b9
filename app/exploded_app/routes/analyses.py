"""Every analysis. Importing a module declares its own."""

from exploded_app.routes import (
    causes,
    circuits,
    experts,
    gradients,
    kv_cache,
    parting,
    paths,
    predictions,
    probes,
    stream,
    surveys,
    tensors,
    words,
)
from exploded_app.routes.declaration import ANALYSES, router

__all__ = [
    "ANALYSES",
    "causes",
    "circuits",
    "experts",
    "gradients",
    "kv_cache",
    "parting",
    "paths",
    "predictions",
    "probes",
    "router",
    "stream",
    "surveys",
    "tensors",
    "words",
]
