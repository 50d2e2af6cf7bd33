"""Instances for solver authors, and races between solvers."""
