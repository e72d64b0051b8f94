"""Results for people: verdicts in words, charts and exports."""
