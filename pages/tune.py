"""Tune: which settings, and do they hold if my guesses are off?"""

import streamlit as st

from pages.components import frame
from pages.components.tune import answer, controls

scenario = frame.scenario()
top, inputs, chart = st.empty(), st.container(), st.empty()
with inputs:
    grid, policy = controls.choose(scenario)
sweep, advice = answer.run(grid, policy, top, chart)
with top.container():
    answer.show_verdict(sweep, advice, scenario)
answer.show_other_lifts(advice)
answer.show_table(sweep, advice)
