"""Markov chains: kernels, their powers, spectral gaps, resistances and cuts."""
