from bandit_core.policies import PosteriorPolicy


class Thompson(PosteriorPolicy):
    """Shows each arm as often as it is likely to be the best.

    Rule: draw once from each arm's posterior, and show the highest draw.
    Use it when: you want to earn the most. It needs no tuning, and copes well with daily updates.
    Fails when: you need proof, as it starves the losers of data; or when rates move.
    Paper: Thompson (1933).
    """

    kind = "thompson"
    title = "Thompson"
    rank = 30
