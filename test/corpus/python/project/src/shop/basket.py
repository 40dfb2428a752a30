from shop.prices import unit_price


class Basket:
    def __init__(self):
        self.lines = []

    def add(self, cents, count=1):
        self.lines.append((cents, count))

    def total(self):
        return sum(unit_price(cents, count) * count for cents, count in self.lines)
