BULK = 10


def discount(cents, percent):
    if percent > 100:
        raise ValueError("percent is at most 100")
    return cents - cents * percent // 100


def unit_price(cents, count):
    return discount(cents, 20) if count >= BULK else cents


def label(cents):
    return f"${cents // 100}.{cents % 100:02d}"
