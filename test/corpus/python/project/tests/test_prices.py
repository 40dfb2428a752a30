import pytest

from shop.prices import discount, label, unit_price


def test_discount():
    assert discount(400, 25) == 300


def test_discount_limit():
    with pytest.raises(ValueError):
        discount(400, 101)


@pytest.mark.parametrize("count, expected", [(9, 250), (10, 200)])
def test_unit_price(count, expected):
    assert unit_price(250, count) == expected


def test_label(golden):
    assert label(1205) == golden
