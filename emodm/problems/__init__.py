"""Test problems, as pymoo Problems: suites, families, twins and their registry."""
