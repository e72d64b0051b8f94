"""The numeric settings of a scenario, each with a path, words, and the values worth trying."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from bandit_core.models import InputError, Location, suggestion
from bandit_core.policies import PosteriorPolicy
from bandit_core.report import wording
from bandit_core.scenario import Arm, Scenario
from bandit_core.tuning.lift import lift_of, with_lift
from bandit_core.tuning.values import Value, round_values, whole

Draft = dict[str, Any]
_ARM_KEYS = ("rate", "mean", "sd", "order_mean", "order_sd", "based_on", "delay_days", "starts_day", "ends_day")
_SHARES = ("rate", "floor", "lift", "confidence", "value_remaining")


@dataclasses.dataclass(frozen=True, eq=False)
class Setting:
    path: str
    title: str
    current: Value | None
    write: Callable[[Draft, Any], None]
    policies: tuple[int, ...]  # the places of those that it affects
    is_choice: bool  # ours to choose, as a floor is and the lift is not
    is_shared: bool = True  # of the whole scenario, and not of some policies
    help: str = ""
    usual: Sequence[Value] = ()
    is_whole: bool = False
    is_share: bool = False
    is_interval: bool = False  # a number of visitors, or a period
    aliases: tuple[str, ...] = ()

    def show(self, value: Value | None) -> str:
        if value is None or isinstance(value, str):
            return f"1 {value}" if value else "not set"
        if self.is_interval:
            return wording.count(value, "visitor")
        return wording.percent(value, 6) if self.is_share else wording.number(value, 6)


def applied(scenario: Scenario, values: Mapping[Setting, Value]) -> Scenario:
    """The scenario with these values in place."""
    draft = scenario.to_dict()
    try:
        for setting in sorted(values, key=lambda setting: setting.write is _write_lift):  # it reads the other rates
            setting.write(draft, values[setting])
        return Scenario.from_dict(draft)
    except InputError as error:
        cell = " and ".join(f"{setting.path} = {value}" for setting, value in values.items())
        raise InputError(f"with {cell}, {error.problems[0]}") from None


def usual_values(scenario: Scenario, setting: Setting) -> list[Value]:
    """Those that this scenario allows, with its own value among them."""
    values = [whole(round(v) if setting.is_whole else v) if isinstance(v, float) else v for v in setting.usual]
    if values and setting.current is not None and setting.write is not _write_lift:
        values.append(whole(setting.current) if isinstance(setting.current, float) else setting.current)
    numbers = sorted({value for value in values if not isinstance(value, str)})
    words = dict.fromkeys(value for value in values if isinstance(value, str))
    return [value for value in (*numbers, *words) if _allows(scenario, setting, value)]


def _allows(scenario: Scenario, setting: Setting, value: Value) -> bool:
    try:
        applied(scenario, {setting: value})
    except InputError:
        return False
    return True


def find(scenario: Scenario, path: str) -> Setting:
    """A setting by its path, by another of its names, or by its last part if only one has that."""
    settings, wanted = settings_of(scenario), path.strip().casefold()
    found = [s for s in settings if wanted in map(str.casefold, (s.path, *s.aliases))][:1]
    found = found or [s for s in settings if s.usual and s.path.endswith(f".{wanted}")]
    if len(found) > 1:
        raise InputError(f"'{path}' could mean {wording.listed([s.path for s in found], 'or')}")
    if not found:
        listed = [setting.path for setting in settings if setting.usual]
        raise InputError(f"this scenario has no numeric setting '{path[:60]}'. {suggestion(path, listed)}")
    return dataclasses.replace(found[0], path=path.strip())


def settings_of(scenario: Scenario) -> list[Setting]:
    """Those with `usual` values are offered in lists. The rest can be named by their paths."""
    return [*_of_policies(scenario), *_of_allocation(scenario), *_of_the_world(scenario), *_others(scenario)]


def _of_policies(scenario: Scenario) -> Iterator[Setting]:
    """`KIND.NAME` sets every policy of a kind, and `policies[2].NAME` or `LABEL.NAME` just one."""
    for place, policy in enumerate(scenario.policies):
        twins = tuple(i for i, other in enumerate(scenario.policies) if other.kind == policy.kind)
        names = [f"policies[{place + 1}]", *filter(None, [policy.label])]
        names = [policy.kind, *names] if len(twins) == 1 else names
        for key, field in policy.parameters().items():
            own = _own(scenario, names, (place,), (key,), getattr(policy, key))
            is_idle = key == "threshold" and isinstance(policy, PosteriorPolicy) and scenario.reward == "conversion"
            usual = [] if is_idle else round_values(*field.json_schema_extra["usual"])
            yield dataclasses.replace(own, help=field.description, usual=usual, is_whole=field.annotation is int)
            if twins[0] == place and len(twins) > 1:
                yield _own(scenario, [policy.kind], twins, (key,), getattr(policy, key))
        for table, model in [
            ("allocation", scenario.allocation_for(policy)),
            ("stopping", scenario.stopping_for(policy)),
        ]:
            for key, value in model or ():
                if key != "rule":
                    yield _own(scenario, names, (place,), (table, key), value)


def _own(scenario: Scenario, names: list[str], places: tuple[int, ...], where: Location, current: Any) -> Setting:
    path, *aliases = (".".join([name, *map(str, where)]) for name in names)
    write = _writer(*(("policies", place, *where) for place in places))
    details = {"path": path, "aliases": tuple(aliases), "write": write, "policies": places}
    return _setting(scenario, where, current, is_choice=True, is_shared=False, **details)


def _of_allocation(scenario: Scenario) -> Iterator[Setting]:
    per_arm = scenario.visitors / len(scenario.arms)
    batches: list[Value] = [size for size in (1, 10, 100, 1000, 10_000, 100_000) if size <= max(per_arm, 10)]
    for key, title, help, usual in [
        ("floor", "floor", "The least traffic that each arm gets.", [0, 0.01, 0.02, 0.05, 0.1, 0.2]),
        (
            "update_every",
            "update interval",
            "Visitors between updates, or hour, day or week.",
            [1, "hour", "day", "week"] if scenario.traffic else batches,
        ),
        (
            "burn_in",
            "burn-in",
            "Visitors that each arm gets before a policy takes over.",
            [0, *(float(f"{per_arm * share:.1g}") for share in (0.01, 0.03, 0.1, 0.3))],
        ),
    ]:
        follow = tuple(i for i, policy in enumerate(scenario.policies) if key not in (policy.allocation or {}))
        current = getattr(scenario.allocation, key)
        details = {"title": title, "help": help, "usual": usual, "policies": follow, "is_whole": key != "floor"}
        yield _setting(scenario, ("allocation", key), current, is_choice=True, **details)


def _of_the_world(scenario: Scenario) -> Iterator[Setting]:
    if (lift := lift_of(scenario.arms)) is not None:
        usual = (
            [float(f"{lift * k:.3g}") for k in (0.25, 0.5, 0.75, 1, 1.5, 2)] if lift > 0 else [0, 0.05, 0.1, 0.2, 0.4]
        )
        help = "The best variant's mean over the control's. The other gaps grow in proportion."
        yield _setting(scenario, ("lift",), lift, write=_write_lift, help=help, usual=usual)
    yield _setting(
        scenario,
        ("delay_days",),
        max(arm.delay_days for arm in scenario.arms),
        title="delay in days",
        write=_write_delay,
        help="Days until an outcome is known. Where arms differ, this is the longest, and the rest keep in proportion.",
        usual=[0, *round_values(scenario.days / 40, scenario.days / 2)[1:-1]],
        aliases=("delay", "arms.delay_days", "feedback.delay_days"),
    )
    for where, title, size, help, aliases in [
        (("visitors",), "visitors in all", scenario.visitors, "The length of the experiment.", ()),
        (
            ("traffic", "per_day"),
            "visitors a day",
            scenario.calendar.per_day,
            "The total stays the same.",
            ("traffic",),
        ),
    ]:
        usual = [size * factor for factor in (0.1, 0.25, 0.5, 1, 2, 4)]
        yield _setting(scenario, where, size, title=title, help=help, usual=usual, is_whole=True, aliases=aliases)


def _others(scenario: Scenario) -> Iterator[Setting]:
    yield _setting(scenario, ("seed",), scenario.seed, is_whole=True)
    yield _setting(scenario, ("feedback", "window_days"), scenario.feedback.window_days, is_choice=True)
    for key, value in scenario.stopping or ():
        if key != "rule":
            yield _setting(scenario, ("stopping", key), value, is_choice=True)
    for place, arm in enumerate(scenario.arms):
        for key in _ARM_KEYS:
            details = {"path": f"arms[{place + 1}].{key}", "title": f"{key.replace('_', ' ')} of {arm.name}"}
            yield _setting(
                scenario, ("arms", place, key), getattr(arm, key), aliases=(f"arms.{arm.name}.{key}",), **details
            )


def _setting(scenario: Scenario, where: Location, current: Any, **details: Any) -> Setting:
    defaults: dict[str, Any] = {
        "path": ".".join(map(str, where)),
        "title": str(where[-1]).replace("_", " "),
        "write": _writer(where),
        "policies": tuple(range(len(scenario.policies))),
        "is_choice": False,
        "is_share": where[-1] in _SHARES,
        "is_interval": where[-1] == "update_every",
    }
    return Setting(current=current, **defaults | details)


def _writer(*places: Location) -> Callable[[Draft, Any], None]:
    def write(draft: Draft, value: Any) -> None:
        for *tables, key in places:
            table: Any = draft
            for name in tables:
                table = table[name] if isinstance(name, int) else table.setdefault(name, {})
            table[key] = value

    return write


def _write_lift(draft: Draft, lift: float) -> None:
    arms: Sequence[Arm] = Scenario.from_dict(draft).arms
    draft["arms"] = [arm.model_dump(exclude_none=True) for arm in with_lift(arms, lift)]


def _write_delay(draft: Draft, days: float) -> None:
    longest = max(arm["delay_days"] for arm in draft["arms"])
    for arm in draft["arms"]:
        arm["delay_days"] = days * (arm["delay_days"] / longest if longest else 1)
