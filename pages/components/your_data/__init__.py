"""The parts of the Your data page. A viewer's data lives in their own session, and nowhere else."""
