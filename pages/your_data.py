"""Your data: what do my results say, and what is tomorrow's split?"""

import streamlit as st

from pages.components import frame
from pages.components.your_data import answers, replay, roles, source

frame.enter()
chosen = source.choose()
experiment = roles.read(chosen) if chosen else None
if chosen and experiment:
    top, settings = st.container(), st.container()
    with settings:
        analysis = answers.analyse(chosen, experiment)
    with top:
        answers.show_verdict(analysis)
        answers.show_charts(analysis)
        answers.show_arms(analysis)
    answers.show_next_steps(analysis)
    replay.show(chosen, analysis)
