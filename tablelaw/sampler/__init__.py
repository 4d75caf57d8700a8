"""The paper's algorithm, running on unbiased bits."""
