"""A sweep as tables of text, for the page and the terminal."""

import pandas as pd

from bandit_core.report import wording
from bandit_core.tuning.advice import Advice
from bandit_core.tuning.grid import heading
from bandit_core.tuning.sweep import Sweep
from bandit_core.tuning.verdict import factor_in_words, in_words, with_margin


def cells_table(sweep: Sweep, advice: Advice | None) -> pd.DataFrame:
    """A row a cell, and a column of regret a policy."""
    grid, rows = sweep.grid, []
    for cell in grid.cells:
        values = [setting.show(value) for setting, value in cell.values.items()]
        regrets = [with_margin(sweep.regret(cell, policy)) for policy in range(len(grid.names))]
        rows.append([*values, *regrets])
    table = pd.DataFrame(rows, columns=_distinct([*(heading(grid.scenario, s) for s in grid.axes), *grid.names]))
    if advice or len(grid.names) > 1:
        notes = list(map(advice.pick.standing, grid.cells)) if advice else _winners(sweep)
        table.insert(len(table.columns), _distinct([*table.columns, "Standing" if advice else "Winner"])[-1], notes)
    return table


def _distinct(headings: list[str]) -> list[str]:
    """A policy's label can be anything, another column's heading included."""
    return [name + "′" * headings[:place].count(name) for place, name in enumerate(headings)]


def _winners(sweep: Sweep) -> list[str]:
    winners = map(sweep.winner, sweep.grid.cells)
    return [sweep.grid.names[w.policy] if w and w.is_clear else "Too close to call" for w in winners]


def lifts_table(advice: Advice) -> pd.DataFrame:
    """How the pick does at other lifts, beside the best of its rivals there."""
    rows = [
        [
            factor_in_words(check).capitalize() + (f" ({wording.percent(check.lift)})" if check.lift else ""),
            with_margin(check.regret),
            in_words(check.best),
            with_margin(check.best_regret),
        ]
        for check in advice.checks
    ]
    return pd.DataFrame(rows, columns=["True lift", "This setting loses", "Best tried there", "That loses"])


def summary(sweep: Sweep) -> pd.DataFrame:
    """Numbers: a row for each cell and policy, with the settings and then `simulate`'s columns."""
    rows = [
        {setting.path: value for setting, value in cell.values.items()} | row
        for cell in sweep.grid.cells
        for row in sweep.result(cell).summary().to_dict("records")
    ]
    return pd.DataFrame(rows)
