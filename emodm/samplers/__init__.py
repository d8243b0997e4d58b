"""The samplers that generate a Pareto set, and the model file that serves them."""
