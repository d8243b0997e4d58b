"""What the guided sampler learns from past runs: a denoiser of designs, and past surrogates.

`tokens` describes each variable to the `denoiser`, which `reverse` runs from noise to designs.
`prior` holds both networks with the past Pareto sets, and `prior_training` fits it.

    n  designs     d  variables, each a token     m  objectives
    k  past runs   g  places along the front      c  channels
"""
