"""The table of arms, and a dialog for what doesn't fit in it."""

from typing import Any

import pandas as pd
import streamlit as st

from bandit_core.models import InputError
from bandit_core.report.wording import listed
from bandit_core.scenario import Scenario
from bandit_core.scenario.arms import REWARD_KEYS
from pages.components import session, text
from pages.components.session import Draft, key
from pages.components.sidebar.inputs import choice, from_percent, to_percent

REWARDS = {"conversion": "Conversions", "normal": "Normal rewards", "revenue": "Revenue"}
HEADINGS = {"rate": "Rate (%)", "mean": "Mean", "sd": "SD", "order_mean": "Order", "order_sd": "Order SD"}
STARTING_VALUES = {"sd": 1.0, "order_mean": 50.0, "order_sd": 50.0}
DETAILS = {
    "based_on": ("Based on (visitors)", "The visitors behind your figure. Each run then draws its own truth."),
    "delay_days": ("Delay (days)", "How late this arm's conversions become known."),
    "starts_day": ("Starts on day", "The first day is day 0."),
    "ends_day": ("Ends on day", "Leave it empty for an arm that stays to the end."),
}
FEATURES = {"based_on": "uncertain rates", "delay_days": "delays", "changes": "changes"}
FEATURES |= {"starts_day": "late starts", "ends_day": "early ends"}


def edit(base: Draft) -> Draft:
    st.subheader("Arms", anchor=False, help="The options a visitor can be shown. The first is the control.")
    keys = REWARD_KEYS[base["reward"]]
    table = pd.DataFrame(
        {
            "name": pd.array([arm.get("name") for arm in base["arms"]], dtype="str"),
            **{name: _column(base["arms"], name) for name in keys},
            "origin": pd.array(range(len(base["arms"])), dtype="float"),
        }
    )
    edited = st.data_editor(
        table,
        key=key("arms"),
        num_rows="dynamic",
        hide_index=True,
        column_order=["name", *keys],
        column_config={"name": "Name"} | {name: _number_column(HEADINGS[name]) for name in keys},
        alt="The arms and their true values",
    )
    arms = [_arm(row, base["arms"]) for row in _filled_rows(edited)]
    with st.container(horizontal=True, wrap=False):
        choice("Reward", REWARDS, base["reward"], "reward", on_change=_change_reward, label_visibility="collapsed")
        help = "Delays, changing rates, late starts and uncertainty."
        if st.button("Details", icon=":material/edit_calendar:", help=help, disabled=bool(session.problem())):
            _details(session.scenario())
    if used := [words for name, words in FEATURES.items() if any(arm.get(name) for arm in arms)]:
        st.caption(f"Details set {listed(used)}.")
    return {"arms": arms}


def _column(entries: list[Draft], name: str, as_percent: bool = False) -> Any:
    values = [entry.get(name) for entry in entries]
    return pd.Series(map(to_percent, values) if as_percent or name == "rate" else values, dtype="float")


def _number_column(heading: str, help: str | None = None) -> Any:
    return st.column_config.NumberColumn(heading, help=help, format="plain")


def _filled_rows(table: pd.DataFrame) -> list[Draft]:
    """Rows without their empty cells. A row that was added and is still empty is left out."""
    rows = [{name: cell for name, cell in row.items() if not pd.isna(cell)} for row in table.to_dict("records")]
    return [row for row in rows if row]


def _arm(row: Draft, originals: list[Draft]) -> Draft:
    original = originals[int(row.pop("origin"))] if "origin" in row else {}
    if "rate" in row:
        row["rate"] = from_percent(row["rate"], original.get("rate"))
    return {name: value for name, value in original.items() if name in FEATURES} | {"name": ""} | row


def _change_reward() -> None:
    """Carry each arm's level over to the new kind of reward."""
    draft, reward = st.session_state.draft, st.session_state[key("reward")]
    arms = []
    for arm in draft["arms"]:
        values = STARTING_VALUES | dict.fromkeys(("rate", "mean"), arm.get("rate", arm.get("mean")))
        kept = {name: value for name, value in arm.items() if name not in HEADINGS}
        arms.append(kept | {name: values[name] for name in REWARD_KEYS[reward]})
    session.rebase(draft | {"reward": reward, "arms": arms})


@st.dialog("Arm details", width="medium")
def _details(scenario: Scenario) -> None:
    arms, in_percent = scenario.to_dict()["arms"], scenario.reward != "normal"
    names = [arm["name"] for arm in arms]
    details = st.data_editor(
        pd.DataFrame({"name": names} | {name: _column(arms, name) for name in DETAILS}),
        hide_index=True,
        disabled=["name"],
        column_config={"name": "Arm"} | {name: _number_column(*words) for name, words in DETAILS.items()},
        alt="Each arm's uncertainty, delay, start and end",
    )
    st.markdown("**Changes.** From a day on, an arm's true value jumps, or moves in a straight line.")
    before = [change | {"name": arm["name"]} for arm in arms for change in arm["changes"]]
    columns = {"name": pd.array([change["name"] for change in before], dtype="str")}
    columns |= {name: _column(before, name, in_percent and name == "to") for name in ("day", "to", "over_days")}
    changes = st.data_editor(
        pd.DataFrame(columns),
        hide_index=True,
        num_rows="dynamic",
        column_config={
            "name": st.column_config.SelectboxColumn("Arm", options=names, default=names[-1]),
            "day": _number_column("From day"),
            "to": _number_column("To rate (%)" if in_percent else "To mean"),
            "over_days": _number_column("Over (days)", "Empty or 0 for a jump."),
        },
        alt="Changes to the arms' true values",
    )
    if not st.button("Apply", type="primary"):
        return
    by_name: dict[str, Draft] = {
        row["name"]: {name: value for name, value in arm.items() if name not in DETAILS} | row | {"changes": []}
        for arm, row in zip(arms, _filled_rows(details), strict=True)
    }
    try:
        for change in _filled_rows(changes):
            if "name" not in change:
                raise InputError("Each change needs an arm.")
            if in_percent and "to" in change:
                change["to"] = from_percent(change["to"])
            by_name[change.pop("name")]["changes"].append(change)
        session.load(scenario.replace(arms=list(by_name.values())))
    except InputError as error:
        text.error(error)
    else:
        st.rerun()
