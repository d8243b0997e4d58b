"""A battery that buys and sells at hourly prices. Those in prices.csv are made up."""

from itertools import accumulate


def simulate(design: dict) -> dict[str, float]:
    """The bill in EUR, the wear, and the MWh between the fullest and the emptiest hour."""
    power, loss = design["power"], design["loss"]
    cost = sum(price * (p + loss * p * p) for price, p in zip(design["price"], power, strict=True))
    charge = list(accumulate(power, initial=0.0))
    return {"cost": cost, "wear": sum(p * p for p in power), "swing": max(charge) - min(charge)}
