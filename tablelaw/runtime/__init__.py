"""What every job needs: errors, budgets, progress, whole files, display and users' code."""
