"""How much one viewer of the dashboard may ask for. The defaults are safe for a public link."""

import os
from typing import NamedTuple

SCALE_VARIABLE = "BANDIT_ARENA_LIMITS"
HOW_TO_RAISE = "On your own machine, `bandit-arena app --limits 10` raises the limits tenfold."


class Limits(NamedTuple):
    arms: int = 50
    policies: int = 12
    replications: int = 100_000
    steps: int = 10**10  # of one job; engine.budget says what a step is
    live_steps: int = 10**9  # of all the runs on Live, whose steps are slower as they share no vectors
    job_megabytes: int = 200
    sweep_cells: int = 400
    upload_megabytes: int = 50  # .streamlit/config.toml holds the server to the same

    @classmethod
    def current(cls) -> "Limits":
        scale = int(os.environ.get(SCALE_VARIABLE) or 1)
        return cls(*(limit * scale for limit in cls()))
