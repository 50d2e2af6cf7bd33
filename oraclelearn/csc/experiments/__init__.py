"""Experiments that draw the paper's gaps: how many examples each learner needs as one parameter grows."""
