"""The general-dimension learner and the baselines, behind one interface."""
