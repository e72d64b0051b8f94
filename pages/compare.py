"""Compare: over many runs, which policy earns most, and how sure is that?"""

import streamlit as st

from pages.components import compare, frame, stopping

scenario = frame.scenario()
progress, top = st.container(), st.empty()
with progress:
    comparison = compare.run(scenario, top)
with top.container():
    compare.show_verdict(comparison)
compare.show_charts(comparison)
compare.show_league(comparison)
stopping.show(comparison.result)
compare.show_runs(comparison)
compare.show_downloads(comparison)
