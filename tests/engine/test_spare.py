import numpy as np
import pytest

from exploded.devices import spare


@pytest.mark.parametrize(("floats", "left"), [(10, [5000]), (2000, [100]), (90_000, [100])])
def test_memory_touched_ahead_serves_one_buffer_of_any_length(monkeypatch, floats, left):
    monkeypatch.setattr(spare, "READY_FLOATS", (100, 5000))
    monkeypatch.setattr(spare, "_ready", {})
    monkeypatch.setattr(spare, "_spare", {})
    spare.touch_ahead()
    first = spare.buffer(floats)
    assert list(spare._ready) == left
    second = spare.buffer(floats)
    first[:], second[:] = 1, 2
    assert np.array_equal(first, np.ones(floats))
    assert first.ctypes.data % spare.CACHE_LINE_BYTES == 0
    spare.touch_ahead()
    assert sorted(spare._ready) == [100, 5000]


def test_spare_buffers_are_cut_down_to_a_size_and_count_whole_when_used_again(monkeypatch):
    monkeypatch.setattr(spare, "_ready", {})
    monkeypatch.setattr(spare, "_spare", {})
    buffers = [spare.buffer(1000) for _ in range(3)]
    del buffers
    spare.keep_at_most(9000)
    assert len(spare._spare) == 2
    shorter = spare.buffer(700)
    assert (shorter.nbytes, spare.bytes_behind(shorter)) == (2800, 4000)
