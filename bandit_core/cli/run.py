"""`bandit-arena run`."""

from bandit_core.cli.terminal import (
    AsJson,
    ScenarioArgument,
    Workers,
    load_scenario,
    print_json,
    print_table,
    progress_bar,
)


def run(scenario: ScenarioArgument, workers: Workers = None, as_json: AsJson = False) -> None:
    """Run each policy of a scenario many times, and compare them."""
    from bandit_core import simulate
    from bandit_core.report.wording import number

    loaded = load_scenario(scenario)
    with progress_bar("Simulating") as progress:
        result = simulate(loaded, workers, progress=progress)
    if as_json:
        return print_json(result.to_dict())
    rows = [(p["label"], number(p["reward"]["mean"]), number(p["regret"]["mean"])) for p in result.policy_figures()]
    return print_table(["Policy", "Reward", "Regret"], rows)
