"""The tuned CPU schedule, against the plain one."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import exploded
from exploded import Edit
from exploded.devices import Device, cpu, spare, threads
from exploded.devices.threads import Team, team

IDS = list(range(1, 30))
QUOTA, PERIOD = "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"


@pytest.fixture(autouse=True)
def two_blas_threads():
    with threadpool_limits(2, "blas"):
        yield


@pytest.fixture(params=["gpt2-float16-long", "llama-grouped-wide-heads-tied-v4"])
def models(request, copy_of, monkeypatch):
    monkeypatch.setattr(team(), "cores", 16)  # Whatever this machine has.
    monkeypatch.setattr(cpu, "LEAST_TILE", 1)
    monkeypatch.setattr(cpu, "MOST_TILE", 5)
    return [exploded.load(copy_of(request.param), device) for device in ("cpu", Device())]


def assert_same(run, plain):
    for name in plain.names:
        np.testing.assert_allclose(run[name], plain[name], rtol=1e-4, atol=1e-4, err_msg=name)


def test_tiles_change_no_value_with_edits_reuse_or_a_sweep(models):
    tuned, plain = models
    edits = [Edit.scale("blocks.0.mlp.post", np.s_[7::3], 2), Edit.zero("blocks.1.attn.pattern", 1)]
    assert_same(earlier := tuned.run(IDS[:20]), plain.run(IDS[:20]))
    assert_same(tuned.run(IDS, edits=edits, reuse=earlier), plain.run(IDS, edits=edits))
    sweeps = [exploded.ablate_heads(model.run(IDS), 1, 2) for model in models]
    np.testing.assert_allclose(*sweeps, atol=1e-4)


def test_overlapping_runs_are_right_and_give_blas_its_threads_back(models):
    tuned, plain = models
    before = threadpool_info()
    prompts = [IDS[start:] for start in range(12)]
    with ThreadPoolExecutor(4) as users:
        for run in users.map(tuned.run, prompts):
            assert_same(run, plain.run(run.ids))
    assert threadpool_info() == before


def test_tasks_get_one_blas_thread_whichever_thread_asks_and_whichever_asked_before():
    def seen():
        counts = []
        team().each(lambda _: counts.extend(threadpool_info()), [0])
        return {each["num_threads"] for each in counts if "numpy" in each["filepath"]}

    before = threadpool_info()
    with ThreadPoolExecutor(1) as other:
        assert [seen(), other.submit(seen).result(), seen()] == [{1}] * 3
    assert threadpool_info() == before


def test_a_failing_task_reaches_the_caller():
    before = threadpool_info()
    with pytest.raises(ZeroDivisionError):
        Team().each(lambda n: 1 / n, [3, 2, 1, 0, 1])
    assert threadpool_info() == before


def test_an_overflow_is_no_warning_on_any_thread(models, recwarn):
    run = models[0].run(IDS, edits=[Edit.scale("embed", (), 1e38)])
    assert np.isinf(run["blocks.0.ln1.scale"]).all()
    assert not recwarn


def test_a_runs_memory_is_used_again_only_when_no_view_of_it_is_left(models, monkeypatch):
    monkeypatch.setattr(cpu, "LEAST_SPARE_FLOATS", 1)
    monkeypatch.setattr(cpu, "LEAST_TILE", 99)  # A thread lets go of its task a moment late.
    monkeypatch.setattr(spare, "_spare", {})
    model, name = models[0], "blocks.0.mlp.pre"
    view = model.run(IDS)[name]
    values, address = view.copy(), view.ctypes.data
    other = model.run(IDS[::-1])
    assert np.array_equal(view, values)
    del view
    assert model.run(IDS)[name].ctypes.data == address != other[name].ctypes.data


@pytest.mark.parametrize(
    ("groups", "limits", "cores"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/a/b", {"a/cpu.max": "150000 50000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "6400000 100000"}, 8),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/b", {QUOTA: "150000", PERIOD: "100000"}, 2),
        ("2:cpu,cpuacct:/", {QUOTA: "-1", PERIOD: "100000"}, 8),
    ],
)
def test_the_cores_are_the_fewer_of_affinity_and_quota(
    tmp_path, monkeypatch, groups, limits, cores
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in {"proc/self/cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert threads.host_cores(tmp_path) == cores


@pytest.mark.parametrize(("blas", "cores", "used"), [(8, 3, 3), (2, 3, 2)])
def test_blas_and_the_team_keep_to_the_cores(monkeypatch, blas, cores, used):
    monkeypatch.setattr(threads, "host_cores", lambda: cores)
    with threadpool_limits(blas, "blas"):
        (own := Team()).each(abs, range(9))
        counts = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
    assert (own.size, counts) == ((used, {used}) if counts else (cores, set()))
