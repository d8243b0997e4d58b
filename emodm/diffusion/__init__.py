"""The guided sampler's denoiser: its network, training and reverse process."""
