"""Pictures of laws, graphs and audits."""
