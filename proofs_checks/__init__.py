"""The paper's claims as regression checks, with sweeps and baselines."""
