"""A model too large for float32 stays in its files, and gives what the widened one gives."""

from pathlib import Path

import numpy as np
import pytest

import exploded
from exploded.analysis import reduction, vocabulary
from exploded.devices import mapped
from exploded.devices.cpu import Cpu
from exploded.devices.memory import host_memory
from exploded.devices.stored import Stored
from exploded.models import weights
from strict_device import StrictDevice

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
BFLOAT16 = CHECKPOINTS / "llama-mlp-bias-bfloat16-sharded"


def close(actual, expected):
    assert np.asarray(actual).dtype == np.asarray(expected).dtype
    scale = np.abs(np.nan_to_num(expected, neginf=0)).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=3e-5 * scale + 1e-7)


def having(memory, kind=Cpu):
    return type("Small", (kind,), {"memory": int(memory)})()


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(mapped, "TILE_FLOATS", 80)
    monkeypatch.setattr(mapped, "MOST_TILE_COLUMNS", 7)


def both(folder):
    wide = exploded.load(folder, "cpu")
    narrow = exploded.load(folder, having(1.3 * wide.counts.weight_bytes))
    assert isinstance(narrow.device, mapped.Mapped)
    return narrow, wide


@pytest.mark.parametrize("case", sorted(path.name for path in CHECKPOINTS.iterdir()))
def test_every_intermediate_is_that_of_the_widened_model(case):
    narrow, wide = (model.run([3, 1, 4, 1, 5]) for model in both(CHECKPOINTS / case))
    for name in wide.names:
        close(narrow[name], wide[name])


@pytest.mark.parametrize("folder", [BFLOAT16, CHECKPOINTS / "gpt2-float16-long"])
def test_the_analyses_agree_and_no_table_is_widened_whole(folder, monkeypatch):
    def results(model):
        run = model.run([3, 1, 4, 1], edits=[exploded.Edit.zero("blocks.0.attn.z", (0, 1))])
        attribution = run.attribute(2)
        raised, _ = vocabulary.promoted(model, 1, 3)
        cells = [("logits", (-1, 2)), ("embed", (1, 2)), ("embed.weight", (1, 2))]
        return [
            *(run.lens(), run.again(then=[2])["logits", -1], model.head_roles()["previous"]),
            *(attribution.heads, attribution.mlps, attribution.sources(1)),
            *([each.score for each in row] for row in (vocabulary.neighbours(model, 2), raised)),
            *([term.value for term in run.explain(*cell).terms] for cell in cells),
            reduction.Excerpt(reduction.weight(model, "embed.weight"), fit=(4, 4)).values(),
        ]

    def watched(device, array):
        if isinstance(array, Stored) and np.shares_memory(array.layout, table.layout):
            widened.append(array.size)
        return to_host(device, array)

    (narrow, wide), widened, to_host = both(folder), [], mapped.Mapped.to_host
    table = narrow.arrays["embed.weight"]
    monkeypatch.setattr(mapped.Mapped, "to_host", watched)
    monkeypatch.setattr(reduction, "BAND_CELLS", 80)
    for actual, expected in zip(results(narrow), results(wide), strict=True):
        close(actual, expected)
    assert 0 < max(widened) < table.size / 2


def test_weights_read_as_float32_but_for_a_whole_large_table(monkeypatch):
    narrow, wide = both(BFLOAT16)
    for name, expected in wide.weights.items():
        close(narrow.weights[name], expected)
    monkeypatch.setattr(weights, "MOST_WIDENED", 100)
    table = narrow.weights["embed.weight"]
    assert (table.dtype.name, table.flags.writeable) == ("bfloat16", False)
    assert np.array_equal(table.astype(np.float32), wide.weights["embed.weight"])


def test_what_does_not_fit_as_stored_or_on_a_gpu_is_refused():
    size = exploded.describe(BFLOAT16).counts.weight_bytes
    assert exploded.load(BFLOAT16, having(0.75 * size)).run([1]).ids == (1,)
    with pytest.raises(exploded.Error, match="even with its weights left as stored"):
        exploded.load(BFLOAT16, having(0.5 * size))
    with pytest.raises(exploded.Error, match="Choose the device cpu"):
        exploded.load(BFLOAT16, having(0.75 * size, StrictDevice))


@pytest.mark.parametrize(
    ("groups", "limits"),
    [
        ("0::/", {"memory.max": "4096"}),
        ("0::/a/b", {"a/memory.max": "4096", "a/b/memory.max": "max"}),
        ("5:cpu:/a\n4:memory:/docker/b\n0::/", {"memory/memory.limit_in_bytes": "4096"}),
    ],
)
def test_a_containers_limit_is_the_memory(tmp_path, groups, limits):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, text in {"proc/self/cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert host_memory(tmp_path) == 4096
    assert host_memory(tmp_path / "no-groups") > 2**28
