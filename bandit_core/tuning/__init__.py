"""Sweeps over one or two settings, the best of them, and whether it holds up."""
