"""`bandit-arena run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bandit_core.cli.cluster import Scheduler, executor_at
from bandit_core.cli.saving import check_destinations, save
from bandit_core.cli.terminal import (
    AsJson,
    Plugins,
    ScenarioArgument,
    Workers,
    load_scenario,
    print_json,
    print_table,
    progress_bar,
)

if TYPE_CHECKING:
    from bandit_core.report.comparison import Comparison

Csv = Annotated[Path | None, typer.Option(dir_okay=False, writable=True, help="Save the results as CSV.")]
Report = Annotated[
    Path | None, typer.Option(dir_okay=False, writable=True, help="Save an HTML report that opens offline.")
]


def run(
    scenario: ScenarioArgument,
    workers: Workers = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    csv: Csv = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Run each policy of a scenario many times, and compare them."""
    from bandit_core import simulate
    from bandit_core.report.comparison import Comparison, with_references

    loaded = load_scenario(scenario)
    check_destinations({Path(scenario): "the scenario"}, {"--csv": csv, "--report": report})
    only_json = as_json and not (csv or report)
    with executor_at(scheduler) as executor, progress_bar("Simulating") as progress:
        result = simulate(
            loaded if only_json else with_references(loaded), workers, executor=executor, progress=progress
        )
    if only_json:
        return print_json(result.to_dict())
    comparison = Comparison(loaded, result.outcomes)
    if csv:
        from bandit_core.report.league import to_csv

        save(csv, to_csv(comparison))
    if report:
        from bandit_core.report import document

        save(report, document.report(comparison))
    return print_json(comparison.result.to_dict()) if as_json else _print(comparison)


def _print(comparison: "Comparison") -> None:
    from bandit_core.report import league, stopping
    from bandit_core.report.verdict import verdict

    said, result = verdict(comparison), comparison.result
    print(said)
    for table, notes in [
        (league.table(comparison), [said.basis, league.key(comparison)]),
        (stopping.calls_table(result), []),
        (stopping.lifts_table(result), stopping.notes(result)),
    ]:
        if not table.empty:
            print_table(list(table.columns), table.to_numpy())
        for note in filter(None, notes):
            print(note)
