"""Requests generated from the OpenAPI description never end in a 5xx."""

import os

import schemathesis
from fastapi.testclient import TestClient
from hypothesis import settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

from exploded.devices import choose_device
from exploded_app.models.catalogue import Catalogue
from exploded_app.models.training_ids import MOST_STEPS
from exploded_app.server import create_app

# A shared server adds no models, so nothing here reaches for the hub.
APP = create_app(Catalogue(choose_device("cpu"), "tiny", "textbook", shared=True))
SCHEMA = schemathesis.openapi.from_dict(APP.openapi())
SCHEMA.app = APP
CLIENT = TestClient(APP, "http://localhost")
MODELS = ["tiny", "textbook"]
RUNS = [CLIENT.post("/api/runs", json={"model": m, "prompt": "0121"}).json()["id"] for m in MODELS]
TRAININGS = ["repeat-b2-h2-r0.005-s1", "sort-b1-h1-r0.005-s0"]
NAMES = ["logits", "blocks.1.attn.pattern", "decoder.blocks.0.cross_attn.scores", "embed.weight"]


def made_plausible(case, pick):
    """Random names would stop every request at a 404."""
    for name in (case.path_parameters or {}).keys() & {"id", "name", "block"}:
        ids = {"runs": RUNS, "trainings": TRAININGS}.get(case.path.split("/")[2], MODELS)
        own = {"id": ids, "name": NAMES, "block": [0, 1]}[name]
        case.path_parameters[name] = pick([*own, *own, case.path_parameters[name]])

    def mend(body):
        for item in body if isinstance(body, list) else [body]:
            if isinstance(item, dict):
                mend([*(value for value in item.values() if isinstance(value, list | dict))])
                if "model" in item:
                    item["model"] = pick(MODELS)
                if "name" in item:
                    item["name"] = pick(NAMES)
                if item.keys() & {"prompt", "ids", "model", "toward"} and pick([1, 1, 1, 0]):
                    item |= {"prompt": "012", "ids": None} if "pairs" not in item else {}
            elif isinstance(item, list):
                mend(item)

    mend(case.body)


def made_short(case):
    """A valid run trains for up to minutes. A number of steps that is refused stays as it is."""

    def few(steps):
        return steps % 3 if type(steps) in (int, float) and 0 <= steps <= MOST_STEPS else steps

    if case.path == "/api/trainings" and isinstance(case.body, dict):
        steps = case.body.get("steps")
        case.body["steps"] = 2 if steps is None else few(steps)
    elif case.path.startswith("/api/trainings/") and "number" in (case.path_parameters or {}):
        case.path_parameters["number"] = few(case.path_parameters["number"])


@SCHEMA.parametrize()
@SCHEMA.given(dice=st.randoms(use_true_random=False))
@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 8)))
def test_no_request_is_a_server_error(case, dice):
    made_plausible(case, dice.choice)
    made_short(case)
    case.call_and_validate(headers={"Host": "localhost"}, checks=[not_a_server_error])
