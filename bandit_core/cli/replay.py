"""`bandit-arena replay`."""

from typing import Any

import typer

from bandit_core.cli.reading import Files, reads_data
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

_ALTERNATIVE = "Simulate from here instead: `bandit-arena analyze FILE --scenario s.toml`, then `run s.toml`."


@reads_data
def replay(
    files: Files,
    scenario: ScenarioArgument,
    workers: Workers = None,
    as_json: AsJson = False,
    plugins: Plugins = None,
    **options: Any,
) -> None:
    """Say what each policy of a scenario would have earned on a log. The arms come from the log."""
    from bandit_core import InputError, analysis
    from bandit_core.analysis import replay_report as report
    from bandit_core.analysis.replaying import ReplayPlan

    loaded, experiment = load_scenario(scenario), analysis.read(*files, **options)
    try:
        plan = ReplayPlan(experiment, loaded)
    except InputError as error:
        raise InputError(f"{error}\n{_ALTERNATIVE}") from None
    with progress_bar("Replaying") as progress:
        result = plan.run(workers, progress)
    if refusals := report.refusals(result):
        typer.echo("\n".join([*refusals, _ALTERNATIVE]), err=as_json)
    if as_json:
        return print_json(result.to_dict() | {"skipped_rows": experiment.skipped_rows})
    table = report.table(result)
    print(report.headline(result))
    print_table(list(table.columns), table.to_numpy())
    return print(*report.notes(result), *experiment.notes, sep="\n")
