import unittest

from shop.basket import Basket


class BasketTest(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(Basket().total(), 0)

    def test_total(self):
        basket = Basket()
        basket.add(150, count=2)
        basket.add(75)
        self.assertEqual(basket.total(), 375)
