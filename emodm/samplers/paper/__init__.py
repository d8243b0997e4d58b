"""The EmoDM paper's sampler, with its noise model."""
