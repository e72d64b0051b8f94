"""Running a sweep, and showing what it came to."""

import re
from functools import partial

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit_core.engine.outcome import Outcome
from bandit_core.report import figures, spreadsheet
from bandit_core.scenario import Scenario
from bandit_core.tuning import charts, tables, verdict
from bandit_core.tuning.advice import Advice, advise, pick
from bandit_core.tuning.grid import Grid
from bandit_core.tuning.sweep import Sweep
from pages.components import results, session
from pages.components.text import plain


def run(grid: Grid, policy: int | None, top: DeltaGenerator, slot: DeltaGenerator) -> tuple[Sweep, Advice | None]:
    """Progress goes in `top`, and the charts fill in in `slot`."""
    drawn = 0

    def draw(sweep: Sweep, key: str) -> None:
        with slot.container():
            for place, (figure, alt) in enumerate(_charts(sweep, policy)):
                st.plotly_chart(figure, config=figures.CONFIG, alt=alt, key=f"tune-{key}-{place}")

    def draw_so_far(outcomes: list[Outcome | None]) -> None:
        nonlocal drawn
        so_far = Sweep(grid, outcomes)
        if drawn < so_far.finished_tasks < len(grid.tasks):  # each redraw blinks, so only for news
            drawn = so_far.finished_tasks
            draw(so_far, f"so-far-{drawn}")

    with top.container():
        st.header("Trying each setting…", anchor=False)
        sweep = Sweep(grid, results.outcomes(grid.tasks, draw_so_far, abreast=False))
    draw(sweep, "finished")
    with top.container():
        st.header("Checking the best on fresh runs…", anchor=False)
        return sweep, advise(sweep, results.outcomes, policy)


def _charts(sweep: Sweep, policy: int | None) -> list[tuple[go.Figure, str]]:
    grid, drawn = sweep.grid, []
    policies = grid.subjects if policy is None else [policy]
    best = pick(sweep, policies) if sweep.is_finished else None
    against = " and ".join(setting.title for setting in grid.axes)
    alt = f"Regret against {against}. The table under “Every cell” has the figures."
    if len(grid.axes) == 1:
        drawn.append((charts.lines(sweep, best if grid.tunable else None), alt))
    else:
        drawn.append((charts.heat_map(sweep, best.policy if best else policies[0]), alt))
    if len(grid.names) > 1 and any(setting.is_shared for setting in grid.axes):
        drawn.insert(1 if grid.tunable else 0, (charts.winner_map(sweep), f"The policy that wins at each {against}."))
    return drawn


def show_verdict(sweep: Sweep, advice: Advice | None, scenario: Scenario) -> None:
    said = verdict.verdict(sweep, advice)
    st.header(_shown(said.headline.removesuffix(".")), anchor=False)
    if said.details:
        st.markdown(_shown(*said.details))
    if advice and not advice.is_current:
        label = f"Use {plain(verdict.in_words(advice.pick.values))}"
        st.button(
            label,
            type="secondary" if advice.is_worse else "primary",
            icon=":material/check:",
            on_click=lambda: session.load(advice.apply(scenario)),
        )


def show_other_lifts(advice: Advice | None) -> None:
    if advice is None:
        return
    st.subheader("If your guess of the lift is off", anchor=False)
    st.markdown(_shown(*verdict.holding_up(advice)))
    if advice.checks:
        table = tables.lifts_table(advice).map(_shown)
        st.table(table, border="horizontal", alt="The best setting at other lifts, beside the best of its rivals")


def show_table(sweep: Sweep, advice: Advice | None) -> None:
    with st.expander("Every cell"):
        st.dataframe(tables.cells_table(sweep, advice), hide_index=True, alt="Each policy's regret in each cell")
        file = partial(_csv, sweep)
        st.download_button(
            "Cells (CSV)", file, "bandit-arena-sweep.csv", "text/csv", icon=":material/download:", on_click="ignore"
        )
    st.caption(verdict.basis(sweep))


def _shown(*sentences: str) -> str:
    """As inert text, with no line break beside a ± or an =."""
    return plain(re.sub(" ([±=]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", " ".join(sentences)))


def _csv(sweep: Sweep) -> bytes:
    return spreadsheet.to_csv(tables.summary(sweep))
