"""What a write may replace, what it keeps of it, and what it leaves when it is stopped."""

import errno
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import exploded
from exploded.output.writing import whole_file, whole_files

CHECKPOINT = Path(__file__).parent / "fixtures/checkpoints/gpt2-tanh-gelu"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Modes, links and signals.")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_read_only_file_is_not_replaced(load, tmp_path):
    path = tmp_path / "run.npz"
    path.write_text("earlier")
    path.chmod(0o444)
    with pytest.raises(exploded.Error, match=r"run\.npz is read-only"):
        load("tiny").run("ab").save(path)
    assert contents(tmp_path) == {"run.npz": b"earlier"}


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_file_keeps_its_permissions_even_while_it_is_written(tmp_path, mode):
    path, link = tmp_path / "private", tmp_path / "link"
    path.write_text("earlier")
    path.chmod(mode)
    os.utime(path, (0, 0))
    link.symlink_to(path)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    before = path.stat()
    with whole_file(link) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == mode
        file.write(b"later")
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before[0], before[4], before[5])
    assert link.is_symlink() and path.read_text() == "later" and after.st_mtime > 0


def test_a_new_file_has_the_usual_permissions_from_any_thread(load, tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(load("tiny").run("ab").save, tmp_path / "run.npz").result()
    (tmp_path / "usual").touch()
    assert (tmp_path / "run.npz").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_no_models_weights_are_replaced_but_an_earlier_run_is(load, tmp_path):
    folder = Path(shutil.copytree(CHECKPOINT, tmp_path / "model"))
    weights, before = folder / "model.safetensors", contents(folder)
    blob = shutil.copy(weights, tmp_path / "0a1b2c")  # As the hub's cache keeps them.
    for name in "shard.safetensors", "shard.npz":
        (tmp_path / name).symlink_to(blob)
    own, other = exploded.load(folder, "cpu").run([1, 2]), load("tiny").run("ab")
    for run in own, other:
        for path in weights, tmp_path / "shard.safetensors", tmp_path / "shard.npz":
            with pytest.raises(exploded.Error, match="may hold a model's weights"):
                run.save(path)
    assert contents(folder) == before and blob.read_bytes() == before[weights.name]
    for run in own, other:
        run.save(folder / "run.safetensors")
    assert b'"model": "tiny"' in (folder / "run.safetensors").read_bytes()
    weights.rename(folder / "model-00001-of-00001.safetensors")
    with pytest.raises(exploded.Error, match="would be read as that folder's weights"):
        other.save(weights)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_save_and_leaves_only_the_earlier_file(tmp_path, name):
    number, path = signal.Signals[name], tmp_path / "run.npz"
    path.write_text("earlier")
    script = (
        f"import exploded, signal, sys; signal.signal({number:d}, signal.SIG_DFL);"
        f"stop = lambda *_: signal.raise_signal({number:d});"
        "exploded.load('tiny', 'cpu').run('ab').save(sys.argv[1], progress=stop)"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == -number
    assert contents(tmp_path) == {"run.npz": b"earlier"}


def test_a_programs_own_handler_is_left_to_it(load, tmp_path):
    heard = []
    earlier = signal.signal(signal.SIGTERM, lambda *_: heard.append(True))
    try:
        run = load("tiny").run("ab")
        run.save(tmp_path / "run.npz", progress=lambda *_: signal.raise_signal(signal.SIGTERM))
    finally:
        signal.signal(signal.SIGTERM, earlier)
    with np.load(tmp_path / "run.npz") as saved:
        assert heard and saved["ids"].tolist() == [97, 98]


@pytest.mark.parametrize("failing", range(6))  # Three files leave, and three arrive.
def test_files_that_belong_together_all_stay_if_any_move_fails(tmp_path, monkeypatch, failing):
    for name in "a", "b", "gone":
        (tmp_path / name).write_text(f"earlier {name}")
    before, moves, replace = contents(tmp_path), iter(range(99)), Path.replace

    def move(start, end):
        if next(moves) == failing:
            raise OSError(errno.EBUSY, "Busy")
        return replace(start, end)

    monkeypatch.setattr(Path, "replace", move)
    writers = {tmp_path / name: lambda file: file.write(b"later") for name in "abc"}
    with pytest.raises(exploded.Error, match="Busy"):
        whole_files(writers, [tmp_path / "gone"])
    assert contents(tmp_path) == before
    whole_files(writers, [tmp_path / "gone"])
    assert contents(tmp_path) == dict.fromkeys("abc", b"later")
