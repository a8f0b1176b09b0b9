"""Matrices that stay in 16 bits give what the widened ones give."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import exploded
from cramped import cramped, having
from exploded.analysis import reduction, vocabulary
from exploded.devices import Device, tiles
from exploded.devices.compiled.device import Compiled
from exploded.devices.memory import host_memory
from exploded.devices.stored import Stored
from strict_device import StrictDevice

CHECKPOINTS = Path(__file__).parent / "fixtures" / "checkpoints"
BFLOAT16 = CHECKPOINTS / "llama-mlp-bias-bfloat16-sharded"


def close(actual, expected):
    assert np.asarray(actual).dtype == np.asarray(expected).dtype
    scale = np.abs(np.nan_to_num(expected, neginf=0)).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=3e-5 * scale + 1e-7)


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE_FLOATS", 80)
    monkeypatch.setattr(tiles, "MOST_TILE_COLUMNS", 7)


@pytest.fixture(
    params=[cramped, partial(exploded.load, device=Compiled())], ids=["tiles", "compiled"]
)
def both(request):
    def load(folder):
        narrow = request.param(folder)
        assert narrow.arrays["embed.weight"].itemsize == 2
        return narrow, exploded.load(folder, "cpu")

    return load


@pytest.fixture(params=sorted(path.name for path in CHECKPOINTS.iterdir()))
def halved(request, copy_of):
    """Each design, saved as float16 unless it is in 16 bits already."""
    folder = copy_of(request.param)
    for file in folder.glob("*.safetensors"):
        if "bfloat16" not in request.param:
            save_file({key: x.astype(np.float16) for key, x in load_file(file).items()}, file)
    return folder


def test_every_intermediate_is_that_of_the_widened_model(both, halved):
    narrow, wide = (model.run([3, 1, 4, 1, 5]) for model in both(halved))
    for name in wide.names:
        close(narrow[name], wide[name])


@pytest.mark.parametrize("folder", [BFLOAT16, CHECKPOINTS / "gpt2-float16-long"])
def test_the_analyses_agree_and_no_table_is_widened_whole(both, folder, monkeypatch):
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

    (narrow, wide), widened, to_host = both(folder), [], Device.to_host
    table = narrow.arrays["embed.weight"]
    monkeypatch.setattr(Device, "to_host", watched)
    monkeypatch.setattr(reduction, "BAND_CELLS", 80)
    for actual, expected in zip(results(narrow), results(wide), strict=True):
        close(actual, expected)
    assert 0 < max(widened) < table.size / 2


def test_weights_read_as_float32(both):
    narrow, wide = both(BFLOAT16)
    for name, expected in wide.weights.items():
        close(narrow.weights[name], expected)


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
