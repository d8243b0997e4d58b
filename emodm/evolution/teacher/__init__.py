"""The default teacher, whose runs are the history that a model learns from."""
