"""The denoiser as one problem sees it: conditioned on its tokens, and on its unit cube."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from emodm.arrays import Array
from emodm.diffusion.denoiser import Inputs, hints, shared_inputs
from emodm.diffusion.evidence import CHANNELS, Evidence
from emodm.diffusion.prior import Prior
from emodm.diffusion.reverse import LEVELS, reverse_diffusion
from emodm.diffusion.tokens import Tokens
from emodm.space.codec import Codec
from emodm.space.layout import carry, outputs_in, rearranged

GROUP_TOKENS = {"cpu": 12_000, "cuda": 1_000_000}
"""Designs are denoised in groups of so many tokens, which fit the processor's cache or the GPU."""

WITH_EVIDENCE = 0.5
"""This share of the draws see the evidence. The others are safe from a search that has strayed."""

VARIED, VARIED_FROM = 0.6, LEVELS[-5:-1]
"""This share of unguided draws vary the best design at their place, from one of these levels."""

Guide = Callable[[Array, Array, float], Array]
"""Improves designs for their places on the front, by no more than about a given distance."""


class Generator:
    """`weights` are those of the past runs, whose blend the network is shown."""

    def __init__(self, prior: Prior, codec: Codec, tokens: Tokens, device: str) -> None:
        assert prior.denoiser is not None
        self._prior, self._codec, self._tokens = prior, codec, tokens
        self._network, self._device = deepcopy(prior.denoiser).to(device), torch.device(device)
        self._spread = prior.sets.std(axis=0).mean(axis=0)

    def draw(
        self,
        places: Array,
        weights: Array,
        temperature: Array,
        rng: np.random.Generator,
        evidence: Evidence | None,
        guide: Guide | None,
    ) -> Array:
        """At a temperature of 1, [n, 1], designs vary as past ones did. At 0 they are typical."""
        own, codec, vocabulary = self._tokens.codec, self._codec, self._prior.vocabulary
        n, found = len(places), None
        start, first = np.zeros((n, own.n_var)), np.full((n, 1), LEVELS[0])
        if evidence is not None:
            found = evidence.channels(own)[evidence.nearest(places, own)]
            varied = rng.random(n) < VARIED * (guide is None)
            start[varied] = found[varied, 0]
            first[varied, 0] = rng.choice(VARIED_FROM, varied.sum())
            temperature = np.where(varied[:, None], 1.0, temperature)
            found *= rng.random((n, 1, 1)) < WITH_EVIDENCE
        groups, aims = self._groups(places, weights, found), outputs_in(codec, places, own)

        def denoise(noisy: Array, level: float) -> Array:
            parts = zip(torch.split(self._tensor(noisy), len(groups[0].hints)), groups, strict=True)
            clean = [self._network(x, x.new_full((len(x), 1), level), each) for x, each in parts]
            return torch.cat(clean).cpu().numpy()

        def guided(clean: Array, level: float) -> Array:
            assert guide is not None
            start = np.nan_to_num(carry((clean.clip(-1, 1) + 1) / 2, own, codec), nan=0.5)
            end = guide(start, np.nan_to_num(aims), level / 2)
            return np.asarray(
                clean + 2 * np.nan_to_num(carry(end, codec, own) - carry(start, codec, own))
            )

        # Along an ordered variable, the noise is as coarse as that which the network learned on.
        nodes = rng.normal(size=(n, vocabulary.mesh.n_var))
        coarse = rearranged(nodes, vocabulary.mesh, own, vocabulary.anchors, nearest=True)
        noise = temperature * np.where(self._tokens.matched, coarse, rng.normal(size=coarse.shape))
        clean = reverse_diffusion(denoise, start, first, noise, guided if guide else None)
        return carry(((clean + 1) / 2).clip(0, 1), own, codec)

    def features(self, places: Array, weights: Array) -> Array:
        """What the network makes of each variable before it has seen any value, [any, d]."""
        hidden = []
        for inputs in self._groups(places, weights, None):
            x = torch.zeros_like(inputs.hints[..., 0])
            hidden.append(self._network.features(x, x.new_full((len(x), 1), LEVELS[0]), inputs))
        rows = torch.cat(hidden).mT.flatten(0, 1).double().cpu().numpy()
        return rearranged(rows, self._tokens.codec, self._codec)

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self._device)

    def _groups(self, places: Array, weights: Array, evidence: Array | None) -> list[Inputs]:
        prior, tokens, tensor = self._prior, self._tokens, self._tensor
        n, d = len(places), tokens.codec.n_var
        blend = np.tensordot(weights.astype(np.float32), prior.sets, axes=1)
        rows = np.vstack([blend[cdist(places, prior.places).argmin(axis=1)], self._spread])
        past = tensor(rearranged(rows, prior.layout, tokens.codec, prior.vocabulary.anchors))
        found = past.new_zeros(n, CHANNELS, d) if evidence is None else tensor(evidence)
        given = hints(past[:-1], past[-1], tensor(tokens.matched * 1.0), found.mT)
        shared = shared_inputs(places, np.tile(tokens.shared, (n, 1)), self._network.jitter)
        channels, grids = tensor(tokens.channels)[None], prior.vocabulary.grids(tokens.codec)
        kinds = torch.as_tensor(tokens.kinds, device=self._device)
        size = max(1, GROUP_TOKENS[self._device.type] // d)
        groups = zip(torch.split(given, size), torch.split(tensor(shared), size), strict=True)
        return [Inputs(channels, kinds, *group, grids) for group in groups]
