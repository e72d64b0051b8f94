"""`simulate` against the baselines, on two workers, for every policy, and across sizes and conditions."""

from functools import partial

from bandit_core import InputError, simulate
from bandit_core.policies import catalogue
from benchmarks.baselines import BASELINES, RATES, baseline
from benchmarks.timing import fastest
from tests.building import DAILY, scenario_of

REPEATS = {"epsilon-greedy": 15, "ucb1": 15}  # their tries are short, and so the noisiest


def speed(arms, policy, **settings):
    """Millions of decisions per CPU-second, with curves recorded."""
    scenario = scenario_of(arms, policy, **settings)
    seconds = fastest(lambda: simulate(scenario, workers=1), repeats=2)[0].cpu
    return scenario.visitors * scenario.replications / seconds / 1e6


def against_baselines():
    print("Million decisions per CPU-second: engine / baseline")
    for kind in BASELINES:
        for arms, rates in RATES.items():
            scenario, (work, decisions) = scenario_of(rates, kind), baseline(kind, arms)
            engine, other = fastest(partial(simulate, scenario, 1), work, repeats=REPEATS.get(kind, 3))
            ours, theirs = scenario.visitors * scenario.replications / engine.cpu / 1e6, decisions / other.cpu / 1e6
            print(f"  {kind:15}{arms:3} arms {ours:7.1f} / {theirs:5.2f} = {ours / theirs:5.1f}×", flush=True)


def two_workers():
    for kind in ("epsilon-greedy", "ucb1", "thompson"):
        scenario = scenario_of(RATES[3], kind, replications=16_384)
        one, two = fastest(partial(simulate, scenario, 1), partial(simulate, scenario, 2), repeats=3)
        print(f"Two workers against one, {kind}: {one.wall / two.wall:.2f}×")


def every_policy():
    worlds = {
        "conversion": RATES[3],
        "normal": [{"mean": rate, "sd": 1} for rate in RATES[3]],
        "revenue": [{"rate": rate / 10, "order_mean": 50, "order_sd": 60} for rate in RATES[3]],
    }
    thompson = {reward: speed(arms, "thompson", reward=reward, replications=256) for reward, arms in worlds.items()}
    print("Time relative to Thompson's, which makes", ", ".join(f"{m:.0f} M/s on {r}" for r, m in thompson.items()))
    for kind, policy in catalogue().items():
        entry, cells = policy.starting_values(3), []
        for reward, arms in worlds.items():
            try:
                cells.append(f"{thompson[reward] / speed(arms, entry, reward=reward, replications=256):6.2f}")
            except InputError:
                cells.append("     –")
        print(f"  {kind:24}", *cells, flush=True)


def sizes_and_conditions():
    late = [0.04, 0.045, {"rate": 0.05, "delay_days": 3}]
    moving = [0.04, 0.045, {"rate": 0.06, "changes": [{"day": 1, "to": 0.02, "over_days": 7}]}]
    cases = {
        "2 arms, 100 visitors, 100,000 runs": ([0.04, 0.05], {"visitors": 100, "replications": 100_000}),
        "2 arms, 10 million visitors, 1 run": ([0.04, 0.05], {"visitors": 10**7, "replications": 1}),
        "50 arms, 128 runs": ([0.01 + k / 1000 for k in range(50)], {"replications": 128}),
        "floor and burn-in": (RATES[3], {"allocation": {"floor": 0.02, "burn_in": 100}}),
        "update every 50": (RATES[3], {"allocation": {"update_every": 50}}),
        "fixed delay": (late, {}),
        "exponential delay, at once": (late, {"feedback": {"delay": "exponential", "count": "at-once"}}),
        "a trend": (moving, {}),
        "always-valid, hourly": ([0.04] * 3, {"stopping": {}}),
        "chance-best, hourly": ([0.04] * 3, {"stopping": {"rule": "chance-best"}}),
        "daily updates": (late, DAILY),
    }
    print("Million decisions per CPU-second: ε-greedy, Thompson")
    for name, (arms, settings) in cases.items():
        print(f"  {name:38}", *(f"{speed(arms, kind, **settings):7.1f}" for kind in ("epsilon-greedy", "thompson")))


def main():
    against_baselines()
    two_workers()
    every_policy()
    sizes_and_conditions()


if __name__ == "__main__":
    main()
