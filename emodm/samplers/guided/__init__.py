"""The guided sampler: batch Bayesian optimisation, started and informed by past runs.

`batch.propose` reads from top to bottom. Beside the symbols of `emodm.arrays`:

Y [n, m + 1]  outcomes: the objectives, then the violation of constraints (0 where feasible)
Z [n, m]      normalised outcomes, in which the front fills about the unit box
W [n, m]      reference points of the scalarisation
"""
