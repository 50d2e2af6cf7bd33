"""The engines: three ways to hold the version space V(S, W) of Figure 2."""
