"""Box-Cox warps of an output. The right one makes a norm quadratic, or a product additive."""

from dataclasses import dataclass

import torch
from torch import Tensor

POWERS = (0.0, 0.5, 2.0)
OFFSETS = (0.03, 0.3, 3.0)
"""How far below the least value the warp's zero lies, in units of (median - least)."""


@dataclass(frozen=True)
class Warp:
    """y = ((1 + z)^power - 1) / power with z = (f - least) / offset. Fields broadcast against f."""

    least: Tensor
    offset: Tensor
    power: Tensor

    @staticmethod
    def candidates(f: Tensor, bent: bool = True) -> "Warp":
        """The warps to choose from for values [k, n], with fields [k, warps, 1]."""
        least = f.min(dim=1, keepdim=True).values
        excess = f - least
        unit = excess.masked_fill(excess == 0, torch.nan).nanmedian(dim=1, keepdim=True).values
        unit = unit.nan_to_num(1.0)
        # The output's own zero is a candidate too: norms and products are measured from it.
        own_zero = torch.where(least > 0, least, 0.0).clamp(1e-3 * unit, 1e3 * unit)
        offsets = torch.cat([own_zero, unit * f.new_tensor(OFFSETS)], dim=1)
        offset = torch.cat([unit, offsets.repeat(1, len(POWERS))], dim=1)
        power = f.new_tensor([1.0] + [p for p in POWERS for _ in range(offsets.shape[1])])
        fields = least.expand_as(offset), offset, power.expand_as(offset)
        return Warp(*(field[:, : None if bent else 1, None] for field in fields))

    def take(self, index: Tensor) -> "Warp":
        """One candidate per output, with fields [k, 1]."""
        rows = torch.arange(len(index), device=index.device)
        return Warp(self.least[rows, index], self.offset[rows, index], self.power[rows, index])

    def forward(self, f: Tensor) -> tuple[Tensor, Tensor]:
        """The warped values, and the logarithm of the warp's slope up to the output's unit."""
        log = torch.log1p(((f - self.least) / self.offset).clamp_max(1e12))
        power = self.power.clamp_min(1e-9)
        return torch.expm1(power * log) / power, (self.power - 1) * log - self.offset.log()

    def inverse(self, y: Tensor) -> Tensor:
        power = self.power.clamp_min(1e-9)
        above = torch.expm1((torch.log1p(power * y.clamp_min(0)) / power).clamp_max(50))
        # Below the least value seen, a power would run out of range: continue it smoothly.
        below = torch.where(self.power < 1, torch.expm1(y.clamp_max(0)), y)
        return self.least + self.offset * torch.where(y > 0, above, below)
