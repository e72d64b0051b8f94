"""The streaming charts, and the slower details below them."""

import html
from typing import Any

import streamlit as st

from bandit_core.report.live import beliefs, frames, reasons
from bandit_core.report.palette import arm_colour, policy_colour
from bandit_core.report.wording import counts_in_days, number, units
from pages.components.live.player import Player
from pages.components.text import plain, swatch

MOST_ARMS_IN_LEGEND = 12
_AXIS_HEIGHT = 36


def charts(player: Player) -> None:
    scenario, runs = player.scenario, player.runs
    lane_height = 276 // min(max(len(runs), 2), 3)
    traffic, posteriors = st.columns(2, gap="medium")
    with traffic:
        help = "Each policy's traffic, from 0 to 100%, split by arm. Dashed lines mark changes to the arms."
        view = _heading("Traffic allocation", help, ["Recent", "Cumulative"])
        spec = frames.allocation(scenario, runs, cumulative=view == "Cumulative")
        _draw(spec, lane_height * len(runs), "Each policy's share of traffic by arm, over time")
    with posteriors:
        help = (
            "What each policy believes about each arm: the narrower, the surer. Dashed lines are the true values, "
            "which policies never see. Heights are compressed, so that wide curves stay visible."
        )
        view = _heading("Posterior density", help, ["All arms", "Leader"])
        for spec, lanes in beliefs.densities(scenario, runs, zoomed=view == "Leader", with_draws=not player.is_moving):
            _draw(spec, lane_height * lanes, "Each policy's posterior density for each arm, with the true values")

    earnings, scores = st.columns(2, gap="medium")
    with earnings:
        moves = frames.world_changes(scenario) or len(set(scenario.calendar.weekday_rates)) > 1
        help = "Regret is what a policy lost, on average, by showing arms other than the best."
        view = _heading("Cumulative reward", help, ["Reward", "Regret", *["True rates"] * bool(moves)])
        if view == "True rates":
            _draw(frames.truths(scenario, runs), 220, "Each arm's true value over time")
        else:
            spec = frames.earnings(scenario, runs, as_regret=view == "Regret")
            _draw(spec, 220, f"Each policy's cumulative {view.lower()} over time, beside the best possible")
    with scores:
        _scores(player)


def legend(player: Player) -> None:
    scenario = player.scenario
    entries = [swatch(arm_colour(k), arm.name) for k, arm in enumerate(scenario.arms[:MOST_ARMS_IN_LEGEND])]
    if unlisted := len(scenario.arms) - len(entries):
        entries.append(f"and {unlisted} more: point at a band for its name")
    entries.append("┊ true value")
    for day, words in frames.world_changes(scenario)[:3]:
        when = (
            f"day {number(day)}" if counts_in_days(scenario) else f"visitor {scenario.calendar.visitors_before(day):,}"
        )
        entries.append(f"┊ {when}: {html.escape(words)}")
    st.html(f"<small>{' &emsp;'.join(entries)}</small>")


def _heading(title: str, help: str, views: list[str]) -> str:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", gap="xxsmall"):
        st.markdown(f"**{title}**", help=help, width="content")
        return st.segmented_control(title, views, default=views[0], required=True, label_visibility="collapsed")


def _draw(spec: dict[str, Any], height: int, alt: str) -> None:
    st.vega_lite_chart(spec=spec, width="stretch", height=height + _AXIS_HEIGHT, alt=alt)


def _scores(player: Player) -> None:
    explains, arms = not player.is_moving, player.scenario.arms
    st.markdown("**Why that arm?**" if explains else "**Score** :gray[· pause or step to see why each chose its arm]")
    if player.is_moving and player.t == 0:
        st.caption("Starting. A policy's first use on this server takes a few seconds, to compile it.")
    blocks = []
    for place, (label, run) in enumerate(zip(player.scenario.labels, player.runs, strict=True)):
        lines = [f"<b>{swatch(policy_colour(place), label)}</b> &nbsp;{html.escape(reasons.score_line(run))}"]
        if explains:
            sentence, figures = reasons.reason(run)
            listed = " &ensp;".join(swatch(arm_colour(k), f"{arms[k].name} {figure}") for k, figure in figures)
            lines += [f"<small>{part}</small>" for part in (html.escape(sentence), listed) if part]
        blocks.append(f'<p style="line-height:1.3;margin-bottom:0.7em">{"<br>".join(lines)}</p>')
    st.html("".join(blocks))


def details(player: Player) -> None:
    scenario, runs = player.scenario, player.runs
    st.subheader("Final allocation" if player.is_finished else "Allocation so far", anchor=False)
    _draw(frames.totals(scenario, runs), 46 * len(runs), "Each policy's visitors so far, split by arm")
    st.subheader("Arm by arm", anchor=False)
    for label, run in zip(scenario.labels, runs, strict=True):
        st.markdown(f"**{plain(label)}**")
        st.dataframe(beliefs.table(scenario, run), hide_index=True, alt="What this policy knows of each arm")
    st.caption(
        f"Visitors and {units(scenario.reward).reward} are all that were served. The estimates use what the policy "
        "has heard of and still remembers. A chance of being best is a belief, not proof: Plan shows the difference."
    )
