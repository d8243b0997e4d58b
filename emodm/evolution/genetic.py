"""pymoo's NSGA-II, SMS-EMOA and SPEA2, set as in the papers and given the fast operators."""

from typing import Any

from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.moo.spea2 import SPEA2

from emodm.evolution.operators import FastMating
from emodm.evolution.survival import HypervolumeSurvival, StrengthSurvival


class _NSGA2(NSGA2):
    def _set_optimum(self, **kwargs: Any) -> None:
        """As pymoo's, without its two slow scans: only feasible members have a rank."""
        first = [member.data.get("rank") == 0 for member in self.pop.tolist()]
        self.opt = self.pop[first if any(first) else [0]]


def nsga2(pop_size: int = 100, **kwargs: Any) -> NSGA2:
    mating = FastMating(("rank", "-crowding"))
    return _NSGA2(pop_size, mating=mating, eliminate_duplicates=False, **kwargs)


def smsemoa(pop_size: int = 100) -> SMSEMOA:
    survival = HypervolumeSurvival()
    return SMSEMOA(pop_size, mating=FastMating(), survival=survival, eliminate_duplicates=False)


def spea2(pop_size: int = 100) -> SPEA2:
    mating = FastMating(("SPEA_F",))
    return SPEA2(pop_size, mating=mating, survival=StrengthSurvival(), eliminate_duplicates=False)
