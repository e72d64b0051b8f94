import streamlit as st

from bandit_core.lessons.claims import claims
from pages.components.learn import pieces


def show() -> None:
    st.markdown(
        "**Often, if you want to earn. Seldom, if you want proof.** An A/B test splits visitors equally, and a bandit "
        "shifts them as it learns. Each usual claim for bandits is true in one scenario below, and false in another."
    )
    for claim in claims():
        st.subheader(claim.name, anchor=False)
        st.markdown(f"*“{claim.promise}”*")
        sides = [
            (claim.holds, ":green-badge[:material/check: Holds]", "See it hold"),
            (claim.fails, ":orange-badge[:material/close: Doesn't hold]", "See it fail"),
        ]
        for column, (case, badge, label) in zip(st.columns(2, border=True), sides, strict=True):
            with column:
                st.markdown(f"{badge}  \n{case.told(pieces.outcomes(case.scenario))}")
                pieces.compare_link(label, case.scenario)
    st.caption("Figures are averages over simulated runs. Each link opens its scenario on Compare, with error bars.")
