"""What the memory budget bounds, and what it keeps."""

import tracemalloc
import weakref

import numpy as np
import pytest

from exploded.analysis import depth, reduction
from exploded.analysis.sampling import PLAIN
from exploded.basics.progress import AROUND_STEP
from exploded.devices import spare
from exploded.devices.cpu import Cpu
from exploded.evaluation.forward import Forward
from exploded.models import readable
from exploded.models.memory import growth
from exploded_app.sharing.budget import Budget, Busy


@pytest.fixture
def store(client):
    return client.app.state.store


def post(client, prompt):
    return client.post("/api/runs", json={"model": "tiny", "prompt": prompt}).json()["id"]


def generate(client, prompt, most):
    recipe = {"model": "tiny", "prompt": prompt, "max_tokens": most, "temperature": 0}
    return client.post("/api/generate", json=recipe)


def leave_room(store, tokens):
    """For the rows of this many tokens, beside the model."""
    model = store.catalogue.model(store.catalogue.default)
    row = model.run([1]).reader.segments()[0].buffer.nbytes
    store.budget.total = 4 * model.parameters + int(tokens * row)
    store.kept_bytes = store.budget.total // 2


@pytest.mark.parametrize("read", ["pooled", "column", "lens"])
def test_a_read_holds_none_of_its_working_memory_while_it_waits(load, monkeypatch, read):
    monkeypatch.setattr(reduction, "BAND_CELLS", 64 * 256)
    monkeypatch.setattr(depth, "LENS_CELLS", 64 * 256)
    run, held = load("tiny").run("abcd" * 64), []
    probs = readable.intermediate(run, "probs")
    work = {
        "pooled": reduction.Excerpt(probs, fit=(4, 4)).values,
        "column": reduction.Excerpt(probs, (slice(None), 5)).values,
        "lens": lambda: depth.lens_table(run, range(96)),
    }[read]
    turn = AROUND_STEP.get()

    def waiting():
        arrays = [tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)]
        held.append(sum(t.size for t in tracemalloc.take_snapshot().filter_traces(arrays).traces))
        return turn()

    token = AROUND_STEP.set(waiting)
    tracemalloc.start()
    try:
        work()
    finally:
        tracemalloc.stop()
        AROUND_STEP.reset(token)
    assert len(held) >= 3
    assert max(held) < 4 * 64 * 256 / 8  # Far less than a band.


def test_a_short_run_evicts_no_long_one_while_there_is_room(client, store, monkeypatch):
    monkeypatch.setattr("exploded_app.runs.store.MOST_RUNS", 4)
    leave_room(store, 300)
    long = post(client, "x" * 256)
    short = [post(client, f"{letter}b") for letter in "abcdef"]
    assert list(store._runs) == [long, *short[-3:]]


def test_a_generation_that_cannot_fit_is_refused_before_any_work(client, store, monkeypatch):
    leave_room(store, 100)
    monkeypatch.setattr(Forward, "step", None)
    answer = generate(client, "abcab", 200)
    assert (answer.status_code, "Writing up to 200 tokens" in answer.text) == (400, True)


@pytest.mark.parametrize("room", [45, 60, 75, 90])
def test_a_generation_is_refused_whole_or_finishes(client, store, room):
    leave_room(store, room)
    answer = generate(client, "abcab", 40)
    tokens = answer.text.count("event: token")
    assert (answer.status_code, tokens) in [(400, 0), (200, 40)]
    assert tokens or room < 90  # Its rows, and a copy of them, are 90 at most.


def test_others_cannot_take_the_room_of_a_generation_under_way(client, store):
    leave_room(store, 100)
    store.budget.requests = 2
    job = store._jobs.find(post(client, "abcab"))
    taken, written = [], 0
    for _ in store.generation(job, 40, PLAIN, 0)[1]:
        written += 1
        with pytest.raises(Busy):
            while True:
                taken.append(store.budget.claim(10_000, "Another request"))
        assert store.budget.used <= store.budget.total
    assert written == 40


def test_a_prompt_in_many_pieces_is_computed_again_if_that_makes_room(client, store):
    for length in range(10, 90, 10):
        post(client, ("abcde" * 20)[:length])
    leave_room(store, 100)
    assert "event: stop" in generate(client, "abcde" * 16, 1).text


@pytest.mark.parametrize(("prompt", "shared"), [(3, 3), (30, 30), (30, 10)])
def test_growth_is_the_most_that_is_really_allocated(load, monkeypatch, prompt, shared):
    model = load("tiny")
    run = start = model.run("x" * prompt)
    foreseen = growth(start, shared, [1] * 70)
    storage, alive, most = Cpu.storage, weakref.WeakValueDictionary(), 0

    def watched(device, floats):
        nonlocal most
        buffer = storage(device, floats)
        alive[id(buffer)] = buffer
        most = max(most, sum(each.nbytes for each in alive.values()))
        return buffer

    monkeypatch.setattr(Cpu, "storage", watched)
    for length in range(70):
        run = model.run("x" * shared + "y" * (length + 1), reuse=run)
    assert foreseen == most


def test_spare_buffers_make_way_for_a_claim(monkeypatch):
    monkeypatch.setattr(spare, "_ready", {})
    monkeypatch.setattr(spare, "_spare", {})
    spare.buffer(1000)
    budget = Budget(6000)
    budget.claim(4000, "A run", for_run=True)
    assert spare._spare
    budget.claim(4000, "An answer")
    assert not spare._spare


def test_large_requests_and_answers_need_room(client, store):
    store.budget.total = 300_000
    assert client.get("/api/design").is_success
    answer = client.get("/api/design?blocks=126")
    assert (answer.status_code, "This answer needs" in answer.text) == (400, True)
    answer = client.post("/api/runs", json={"model": "tiny", "ids": [1] * 10**5})
    assert (answer.status_code, "This request needs" in answer.text) == (400, True)


def test_a_patch_of_one_probability_needs_room_for_all_of_them(client, store):
    leave_room(store, 205)
    source = {"prompt": "a" * 200}
    for name, status in ("logits", 200), ("probs", 400):
        patch = {"kind": "patch", "name": name, "index": ":,5", "source": source}
        answer = client.post("/api/runs", json={"model": "tiny", **source, "edits": [patch]})
        assert answer.status_code == status
    assert "This patch needs" in answer.text
