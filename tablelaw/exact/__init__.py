"""Exact arithmetic that knows nothing of tables: laws, kernels, enclosures, certificates."""
