"""Sharing one Python process between many viewers.

Threads that draw at the same time slow each other far more than queueing does: each small NumPy
call gives up the GIL, and then waits milliseconds to get it back.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

_drawing = threading.Lock()
_SENDING_SECONDS = 0.02


@contextmanager
def take_turn() -> Iterator[None]:
    """For drawing that takes up to about a tenth of a second."""
    with _drawing:
        st.session_state.get("revision")  # ends this script here, if a newer one replaced it during the wait
        yield


@contextmanager
def frame_turn() -> Iterator[None]:
    """Also let the frame be sent, as Streamlit drops it if the fragment's next run starts first."""
    with take_turn():
        yield
    time.sleep(_SENDING_SECONDS)
