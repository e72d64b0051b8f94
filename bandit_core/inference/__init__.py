"""What the data say: posteriors, the chance of being best, lifts and stopping rules."""
