"""How far drivers are from equilibrium."""
