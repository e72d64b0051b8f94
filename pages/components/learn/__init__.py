"""The lessons of the Learn page, in order. A lesson's key is its address: `/learn?lesson=KEY`."""

from collections.abc import Callable
from typing import NamedTuple

from pages.components.learn import bayes, cards, claims, exploring, game, optimism, schedule


class Lesson(NamedTuple):
    name: str
    heading: str
    show: Callable[[], None]


LESSONS = {
    "play": Lesson("Be the bandit", "Be the bandit", game.show),
    "exploring": Lesson("Exploring", "Explore or exploit?", exploring.show),
    "beliefs": Lesson("Beliefs", "Prior, likelihood and posterior", bayes.show),
    "optimism": Lesson("Optimism", "Optimism: upper confidence bounds", optimism.show),
    "schedule": Lesson("ε schedule", "Exploring less as you learn", schedule.show),
    "policies": Lesson("Policies", "The policies", cards.show),
    "claims": Lesson("Bandit or A/B test", "Are bandits better than A/B tests?", claims.show),
}
