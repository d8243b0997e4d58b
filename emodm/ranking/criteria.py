"""The indicators that a run is scored on: their column names, directions and definitions."""

from dataclasses import dataclass

from emodm.text import name_key


@dataclass(frozen=True)
class Indicator:
    label: str
    definition: str
    maximize: bool = False


INDICATORS = {
    "igd": Indicator("IGD", "mean distance from a point of the reference front to the set"),
    "igd_plus": Indicator("IGD+", "IGD counting only the amounts by which the set is worse"),
    "gd": Indicator("GD", "mean distance from a point of the set to the reference front"),
    "gd_rss": Indicator(
        "GD (root sum)",
        "root of the sum of squared distances to the reference front, over the number of points",
    ),
    "hypervolume": Indicator(
        "HV",
        "volume dominated up to the reference front's nadir plus a tenth of its range",
        maximize=True,
    ),
    "spacing": Indicator(
        "SP", "Schott's spacing, the deviation of city-block distances to nearest neighbours"
    ),
    "spacing_front": Indicator(
        "SP (to front)",
        "the ranking paper's spacing, the deviation of the distances to the reference front",
    ),
    "mpfe": Indicator("MPFE", "largest distance from a point of the set to the reference front"),
}

DEFAULT_CRITERIA = ("igd_plus", "hypervolume")
"""By neither can a set beat one that dominates it, and both ask that it cover the front."""

COVERAGE = {"igd", "igd_plus", "hypervolume", "normalised_hypervolume", "epsilon"}
BLIND_TO_COVERAGE = {"gd", "gd_plus", "gd_rss", "mpfe", "spacing", "spacing_front"}
"""A set that has collapsed onto one point of the front scores perfectly on these."""

SYNONYMS = {
    "hv": "hypervolume",
    "hyper_volume": "hypervolume",
    "nhv": "normalised_hypervolume",
    "igd+": "igd_plus",
    "igdplus": "igd_plus",
    "igdp": "igd_plus",
    "gd+": "gd_plus",
    "ep": "epsilon",
    "sp": "spacing",
}
"""Other names of indicators, jMetal's and PlatEMO's among them. jMetal's NHV is a shortfall."""

PAPER_CRITERIA = ("gd", "igd", "hypervolume", "spacing", "mpfe")
"""The five indicators of the ranking paper, in its order."""

SCALED = "_scaled"
"""Ends the name of an indicator taken on objectives scaled to the reference front's range."""


@dataclass(frozen=True)
class Criterion:
    """A column of scores. With a weight of 0 it gets statistics but does not affect the ranking."""

    name: str
    maximize: bool = False
    weight: float = 1.0
    label: str = ""
    definition: str = ""

    @property
    def title(self) -> str:
        return self.label or self.name


def indicator_of(column: str) -> str:
    """The indicator that a column holds, however it is spelt or scaled."""
    name = name_key(column).removesuffix(SCALED)
    return SYNONYMS.get(name, name)


def indicator_criterion(column: str, weight: float = 1.0) -> Criterion:
    """Describe one of the pipeline's own columns, such as `igd` or `igd_scaled`."""
    indicator, scaled = INDICATORS[column.removesuffix(SCALED)], column.endswith(SCALED)
    label = f"Scaled {indicator.label}" if scaled else indicator.label
    return Criterion(column, indicator.maximize, weight, label, indicator.definition)
