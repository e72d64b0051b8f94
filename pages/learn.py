"""Learn: one short lesson at a time, each with an address of its own."""

import itertools

import streamlit as st

from pages.components import frame
from pages.components.learn import LESSONS

frame.enter()
keys = list(LESSONS)

# The address leads. Coming from another page it names no lesson, so the last one is taken up again.
asked = st.query_params.get("lesson")
current = asked if asked in keys else st.session_state.get("last_lesson", keys[0])
st.session_state.lesson = st.session_state.last_lesson = current
if asked != current:
    st.query_params["lesson"] = current

with st.container(width=900):
    st.pills(
        "Lesson",
        keys,
        format_func=lambda key: LESSONS[key].name,
        required=True,
        label_visibility="collapsed",
        wrap=True,
        key="lesson",
        on_change=lambda: st.query_params.update(lesson=st.session_state.lesson),
    )
    # Streamlit keeps its place within a page, so "Next" would land halfway down. This runs once a lesson.
    to_top = 'document.querySelector(".st-key-lesson").scrollIntoView({block: "end"})'
    st.html(f"<script>/* {current} */ {to_top}</script>", unsafe_allow_javascript=True)
    st.title(LESSONS[current].heading, anchor=False)
    with st.container(key=f"lesson-{current}"):
        st.fragment(LESSONS[current].show)()
    if following := dict(itertools.pairwise(keys)).get(current):
        st.page_link(
            frame.LEARN,
            label=f"Next: {LESSONS[following].name}",
            icon=":material/arrow_forward:",
            icon_position="right",
            query_params=st.query_params.to_dict() | {"lesson": following},
        )
