"""The uniform and hypergeometric laws: samples, cell marginals and statistics."""
