import numpy as np
import pytest

from emodm.samplers.guided.selection import select_batch


def test_the_first_pick_fills_the_widest_hole_in_the_front():
    t = np.linspace(0, 1, 21)
    line = np.column_stack([t, 1 - t])
    known = line[(t < 0.32) | (t > 0.68)]
    assert t[select_batch(line, np.ones(len(line)), known, 1)] == pytest.approx(0.5)
