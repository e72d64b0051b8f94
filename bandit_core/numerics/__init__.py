"""Random draws, posteriors and special functions, written to be inlined in compiled loops."""
