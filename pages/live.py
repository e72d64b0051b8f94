"""Live: what does each policy do, visitor by visitor, and why?"""

import streamlit as st

from bandit_core.report.live.reasons import headline
from pages.components import frame
from pages.components.live import controls, stage
from pages.components.live.player import FRAME_SECONDS
from pages.components.text import plain

player = controls.player_for(frame.scenario())
if not player.is_playing:
    player.tick(0)
was_moving = player.is_moving


@st.fragment(run_every=FRAME_SECONDS if was_moving else None)
def stream(speed: float) -> None:
    player.tick(speed)
    if player.is_moving != was_moving:
        st.rerun()  # to swap the buttons, and to start or stop the clock
    with st.container(gap="xsmall"):
        controls.scrubber(player)
        which = f"Run {player.replication + 1:,}. " if player.replication else ""
        st.markdown(f"#### {which}{plain(headline(player.scenario, player.runs))}", anchors=False)
        stage.legend(player)
        stage.charts(player)


with st.container(gap="xsmall"):
    stream(controls.buttons(player))
st.fragment(stage.details, run_every=1.5 if was_moving else None)(player)
st.page_link(
    frame.COMPARE, label="One run is luck. Compare the policies over many runs", icon=":material/arrow_forward:"
)
