"""Many requests at once: turns, shared work, overload and memory."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event, Thread

import httpx2 as httpx
import pytest

import exploded
from exploded.devices import choose_device
from exploded.evaluation.forward import Forward
from exploded_app import launch
from exploded_app.models.catalogue import Catalogue
from exploded_app.runs import recipes
from exploded_app.sharing import queue, turns
from exploded_app.sharing.access import Access
from exploded_app.sharing.turns import Ticket, Turns
from waiting import until

RECIPE = {"model": "tiny", "prompt": "abcab"}


class Held:
    """A real server, whose blocks wait for `go`."""

    def __init__(self, server, port):
        self.server, self.port, self.go, self.steps = server, port, Event(), 0

    @property
    def running(self):
        layer = self.server.config.app.middleware_stack
        while not isinstance(layer, queue.Queue):
            layer = layer.app
        return list(layer.running.values())

    def post(self, path="runs", address="10.0.0.1", **changes):
        url, headers = f"http://127.0.0.1:{self.port}/api/{path}", {"X-Forwarded-For": address}
        return httpx.post(url, json=RECIPE | changes, headers=headers, timeout=30, verify=False)


@pytest.fixture
def held(monkeypatch):
    listener, step = launch.listen("127.0.0.1", 0), Forward.step
    server = launch.server(Catalogue(choose_device("cpu"), "tiny"), Access())
    held = Held(server, listener.getsockname()[1])

    def waiting(*arguments):
        held.steps += 1
        assert held.go.wait(30)
        step(*arguments)

    monkeypatch.setattr(Forward, "step", waiting)
    (thread := Thread(target=server.run, args=([listener],))).start()
    until(lambda: server.started)
    yield held
    held.go.set()
    server.should_exit = True
    thread.join()


def test_identical_requests_are_computed_once(held):
    with ThreadPoolExecutor(5) as pool:
        answers = [pool.submit(held.post) for _ in range(5)]
        until(lambda: [work.followers for work in held.running] == [5])
        held.go.set()
    assert len({answer.result().text for answer in answers}) == 1
    assert held.steps == 2


@pytest.mark.parametrize(
    ("path", "accept"), [("runs", "*/*"), ("runs", "text/event-stream"), ("generate", "*/*")]
)
def test_a_closed_connection_stops_its_work_after_the_block(held, path, accept):
    body = json.dumps(RECIPE)
    with socket.create_connection(("127.0.0.1", held.port)) as connection:
        connection.sendall(
            f"POST /api/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Accept: {accept}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        until(lambda: held.steps == 1)
        (work,) = held.running
    until(lambda: work.ticket.abandoned)
    held.go.set()
    until(lambda: not held.running)
    assert held.steps == 1
    budget = held.server.config.app.state.store.budget
    until(lambda: budget.used == 4 * exploded.describe("tiny").parameters)
    assert held.post().json()["top"][0]["text"] == "c"


@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
def test_a_closed_connection_stops_paths_and_gives_their_memory_back(held, accept):
    held.go.set()
    run, budget = held.post().json()["id"], held.server.config.app.state.store.budget
    until(lambda: not held.running)
    before, steps = budget.used, held.steps
    held.go.clear()
    with socket.create_connection(("127.0.0.1", held.port)) as connection:
        asked = f"GET /api/runs/{run}/paths HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}"
        connection.sendall(f"{asked}\r\n\r\n".encode())
        until(lambda: held.steps > steps)
        (work,) = held.running
        assert budget.used > before
    until(lambda: work.ticket.abandoned)
    held.go.set()
    until(lambda: not held.running and budget.used == before)
    assert held.steps == steps + 1


def test_a_closed_connection_stops_training_and_gives_its_working_memory_back(held):
    body, trainings = '{"steps": 2000}', held.server.config.app.state.store.catalogue.trainings
    with socket.create_connection(("127.0.0.1", held.port)) as connection:
        connection.sendall(
            "POST /api/trainings HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Accept: text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        until(lambda: held.steps == 1)  # Step 0's heads are being measured.
        (work,), curve = held.running, trainings.find("repeat-b2-h2-r0.005-s0")
        assert trainings.budget.used > curve.training.working_bytes
    until(lambda: work.ticket.abandoned)
    held.go.set()
    until(lambda: not held.running and trainings.budget.used < curve.training.working_bytes)
    assert list(curve.points) == [0]


def test_overload_is_a_503_that_leaves_room_for_others_and_passes(held, monkeypatch):
    monkeypatch.setattr(queue, "MOST_REQUESTS", 4)
    with ThreadPoolExecutor(3) as pool:
        answers = [pool.submit(held.post, prompt=prompt) for prompt in "ab"]
        until(lambda: len(held.running) == 2)
        refused = held.post(prompt="c")
        answers.append(pool.submit(held.post, address="10.0.0.2", prompt="d"))
        until(lambda: len(held.running) == 3)
        held.go.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert all(answer.result().is_success for answer in answers)
    assert held.post(prompt="c").is_success


def test_stopping_the_server_ends_a_run_with_a_true_answer(held):
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(held.post)
        until(lambda: held.steps == 1)
        held.server.should_exit = True
        until(lambda: held.server.config.app.state.turns.stopping)
        held.go.set()
    assert (answer.result().status_code, "is stopping" in answer.result().text) == (503, True)


def test_short_work_goes_before_long_work_and_before_a_greedy_address(monkeypatch):
    monkeypatch.setattr(turns, "AT_ONCE", 1)
    monkeypatch.setattr(turns, "LONG_WAIT_SECONDS", 1000)
    line, order = Turns(), []
    tickets = {"long": Ticket(used=5), "greedy": Ticket(delay=100), "short": Ticket()}

    def work(name):
        with line.take(tickets[name]):
            order.append(name)

    with ThreadPoolExecutor(3) as pool, ExitStack() as first:
        first.enter_context(line.take(Ticket()))
        for name in tickets:
            pool.submit(work, name)
        until(lambda: len(line._waiting) == 3)
    assert order == ["short", "greedy", "long"]


def test_models_and_runs_share_one_budget(client):
    store = client.app.state.store
    first = client.post("/api/runs", json=RECIPE | {"prompt": "x" * 100}).json()["id"]
    store.budget.total = store.budget.used + 1000
    assert client.post("/api/runs", json=RECIPE | {"prompt": "y" * 100}).is_success
    assert store.budget.used <= store.budget.total
    assert first not in store._runs
    assert client.get(f"/api/runs/{first}/top").is_success

    too_large = client.post("/api/runs", json=RECIPE | {"prompt": "y" * 200})
    assert (too_large.status_code, "--memory" in too_large.text) == (400, True)
    being_read = store.run(first)
    for others, status in (0, 400), (1, 503):
        store.budget.requests += others
        assert client.post("/api/runs", json=RECIPE | {"prompt": "z" * 100}).status_code == status
    del being_read
    assert client.post("/api/runs", json=RECIPE | {"prompt": "z" * 100}).is_success


def test_a_long_generation_evicts_its_own_runs_first(client, monkeypatch):
    monkeypatch.setattr("exploded_app.runs.store.MOST_RUNS", 5)
    other = client.post("/api/runs", json=RECIPE | {"prompt": "other"}).json()["id"]
    client.post("/api/generate", json=RECIPE | {"max_tokens": 10})
    assert other in client.app.state.store._runs


def test_an_answer_that_is_not_read_stays_counted_until_it_is_dropped(held, monkeypatch):
    held.go.set()
    run, budget = held.post(prompt="a" * 256).json(), held.server.config.app.state.store.budget
    before, body = budget.used, json.dumps([{"name": "blocks.0.attn.pattern"}] * 32)
    monkeypatch.setattr(queue, "STALLED_SECONDS", 0.3)
    with socket.create_connection(("127.0.0.1", held.port)) as connection:
        connection.sendall(
            f"POST /api/runs/{run['id']}/tensors HTTP/1.1\r\nHost: localhost\r\nContent-Type: "
            f"application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        until(lambda: budget.used > before and not held.running)
        until(lambda: budget.used == before)


def test_what_is_past_a_limit_is_refused_before_any_work(client, monkeypatch):
    monkeypatch.setattr(Forward, "step", None)
    monkeypatch.setattr(recipes, "MOST_PATCHED_VALUES", 1000)
    patch = {"kind": "patch", "name": "logits", "source": {"prompt": "abcde"}}
    for changes, cause in [
        ({"prompt": "a" * 10**6}, "1,000,000 characters"),
        ({"edits": [patch]}, "over 1,000 values"),
        ({"edits": [{"kind": "zero", "name": "embed"}] * 257}, "the limit is 256"),
    ]:
        assert cause in client.post("/api/runs", json=RECIPE | changes).json()["detail"]
