import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.data.boxes import clip, cut
from vmmr.errors import ImageError

IMAGE = np.arange(6 * 8, dtype=np.uint8).reshape(6, 8)


@given(st.tuples(*[st.integers(-3, 1)] * 2, *[st.integers(2, 12)] * 2))
def test_cut_is_a_view_of_exactly_the_pixels_in_the_box(box):
    y, x = np.indices(IMAGE.shape)
    inside = (box[0] <= x) & (x < box[2]) & (box[1] <= y) & (y < box[3])
    crop = cut(IMAGE, box)
    assert crop.ravel().tolist() == IMAGE[inside].tolist()
    assert np.shares_memory(crop, IMAGE)


def test_no_box_is_the_whole_picture():
    assert cut(IMAGE, None) is IMAGE


@pytest.mark.parametrize("box", [(8, 0, 12, 4), (-5, -5, 0, 3), (2, 2, 2, 5), (5, 5, 1, 1)])
def test_a_box_that_covers_nothing_is_refused(box):
    with pytest.raises(ImageError, match="covers no pixel of the 8 x 6 picture"):
        clip(box, 8, 6)
