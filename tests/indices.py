"""Indices for property tests."""

from hypothesis import strategies as st


@st.composite
def with_lists(draw, shape):
    """One or more lists, which NumPy would leave in their place, among integers and slices."""
    count, first = draw(st.integers(0, 4)), draw(st.integers(0, len(shape) - 1))
    index = []
    for axis, size in enumerate(shape):
        entry = st.integers(-size, size - 1)
        listed = st.lists(entry, min_size=count, max_size=count)
        if axis == first:
            item = listed
        elif axis < first:  # Slices, and then integers.
            item = entry if index and isinstance(index[-1], int) else entry | st.slices(size)
        elif isinstance(index[0], slice) and isinstance(index[-1], slice):
            item = st.slices(size)
        else:
            item = entry | st.slices(size) | listed
        index.append(draw(item))
    return tuple(index)
