"""The record of a run, and its sealed store."""
