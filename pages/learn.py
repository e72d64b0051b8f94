"""Learn: one short lesson at a time, each with an address of its own."""

import streamlit as st

from pages.components import frame
from pages.components.learn import LESSONS, menu

frame.enter()
with st.container(width=900):
    current = menu.choose()
    st.title(LESSONS[current].heading, anchor=False)
    with st.container(key=f"lesson-{current}"):
        st.fragment(LESSONS[current].show)()
    menu.next_link(current)
