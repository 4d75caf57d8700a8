"""Each stage's law, exact or enclosed, and its distance from uniform."""
