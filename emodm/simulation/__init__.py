"""Running a user's simulator: a command or a function, locally or on SLURM."""
