"""Teachers, and the counted access to them that a learner gets."""
