"""What a simulation will cost, known before it starts."""

from collections.abc import Sequence

import psutil

from bandit_core.engine import state
from bandit_core.engine.outcome import RUNS_WITH_CURVES
from bandit_core.engine.setup import Setup
from bandit_core.engine.state import LANES
from bandit_core.models import InputError


def check_memory(setups: Sequence[Setup], workers: int) -> None:
    needed = sum(map(_result_bytes, setups)) + workers * max(map(block_bytes, setups), default=0)
    available = psutil.virtual_memory().available
    if needed > available:
        raise InputError(
            f"this needs about {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is free. "
            "Reduce replications, policies or arms"
        )


def block_bytes(setup: Setup) -> int:
    tallies = len(state.BOOKS) + 2 * setup.timeline.mail_slots
    rows = tallies * setup.tally_rows + len(state.LEDGER) + len(setup.memory)
    return len(setup.arms) * (rows * LANES * 8 + state.ARM.itemsize)


def _result_bytes(setup: Setup) -> int:
    """Twice the result, which is held in parts and then joined, and the bookkeeping for each block."""
    runs, curve = setup.scenario.replications, len(setup.timeline.checkpoints) * len(state.CURVES)
    per_run = 3 * 8 + (2 * 8 + 4 * 8 * len(setup.arms) if setup.stopping else 0)
    return 2 * (runs * per_run + min(runs, RUNS_WITH_CURVES) * curve * 4) + runs // LANES * (curve * 8 + 4000)
