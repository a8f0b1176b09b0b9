"""A design with a preset's choices has that preset's parameters."""

import pytest

import exploded
from exploded.design import Design


def test_a_design_can_be_t5_small():
    sizes = {"width": 512, "blocks": 6, "encoder_blocks": 6, "heads": 8, "vocabulary": 32128}
    design = Design(**sizes, norm="rms", positions="relative", bias=False)
    assert design.blueprint().parameters == 60_506_624


@pytest.mark.parametrize("choice", [{"positions": "rotary"}, {"arrangement": "parallel"}])
def test_an_encoder_is_refused_where_cross_attention_has_no_place(choice):
    with pytest.raises(exploded.Error, match="encoder"):
        Design(encoder_blocks=1, **choice).blueprint()
