import pandas as pd
import pytest

from bandit_core import analyze


@pytest.fixture(scope="session")
def totals():
    """Analyse (arm, visitors, conversions) rows, or (day, arm, visitors, conversions) rows."""

    def totals(*rows, **options):
        table = pd.DataFrame(rows, columns=["date", "arm", "visitors", "conversions"][-len(rows[0]) :])
        if "date" in table:
            table["date"] = pd.Timestamp("2025-03-01") + pd.to_timedelta(table["date"] - 1, "D")
        return analyze(table, running_totals=False, **options)

    return totals


@pytest.fixture(scope="session")
def amounts():
    """Analyse each arm's visitors, given as a list of what they spent."""

    def amounts(spent, **options):
        rows = [(arm, value) for arm, values in spent.items() for value in values]
        return analyze(pd.DataFrame(rows, columns=["arm", "revenue"]), visitors="(none)", **options)

    return amounts
