"""A parameter or a field that a call does not have is refused, and never ignored."""

import json
import re


def test_every_call_refuses_an_unknown_query_parameter(client):
    paths = client.app.openapi()["paths"]
    for path, methods in paths.items():
        for method, call in methods.items():
            address = re.sub("{.*?}", "0", path)
            answer = client.request(method, f"{address}?nonesuch=8")
            assert (answer.status_code, "'nonesuch'" in answer.text) == (422, True), path
            own = {each["name"]: 1 for each in call.get("parameters", []) if each["in"] == "query"}
            assert "no query" not in client.request(method, address, params=own | {"token": 1}).text
    assert "Did you mean 'width'" in client.get("/api/design?widht=8").json()["detail"]


def test_every_posted_body_refuses_an_unknown_field(client):
    described = client.app.openapi()
    schemas, seen = described["components"]["schemas"], set()
    calls = [call for methods in described["paths"].values() for call in methods.values()]
    waiting = [call.get("requestBody") for call in calls]
    while waiting:
        text = json.dumps(waiting.pop())
        names = {name for name in schemas if f'schemas/{name}"' in text} - seen
        seen |= names
        waiting += [schemas[name] for name in names]
    objects = {name: schemas[name] for name in seen if "properties" in schemas[name]}
    assert {"Recipe", "EditRecipe", "View"} <= objects.keys()
    assert [name for name, each in objects.items() if each.get("additionalProperties", True)] == []
