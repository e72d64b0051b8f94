"""Bandit Arena's dashboard: `streamlit run app.py`."""

from pages.components import loading

with loading.notice():
    from pages.components import frame

frame.run()
