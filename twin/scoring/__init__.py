"""Judges a run against the ground truth, which nothing else may see."""
