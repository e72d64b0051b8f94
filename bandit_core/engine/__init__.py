"""The compiled loop that runs a policy in a world. docs/architecture.md is the map."""
