"""The one loop that evaluates, and its front ends: `minimize`, `evolve` and the pymoo adapter."""
