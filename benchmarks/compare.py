"""Time Compare from the click to the verdict, in Chromium: python -m benchmarks.compare"""

import statistics
import time

from playwright.sync_api import Page, sync_playwright

from bandit_core import Scenario
from benchmarks.baselines import decisions_per_second
from tests.browser.driving import launch_chromium, link, serve

KINDS = ["equal-split", "test-then-ship", "epsilon-greedy", "ucb1", "thompson"]
SCENARIO = Scenario.preset("three-ads").replace(
    visitors=10_000, replications=1000, policies=[{"kind": kind} for kind in KINDS]
)
REPEATS = 5

# Timed inside the page, up to the frame that shows the verdict. The text of the last verdict does not count.
_WATCH = """() => {
    const old = document.querySelector("#verdict")?.textContent;
    window.timing = new Promise(done => addEventListener("click", click => {
        const look = () => {
            const now = document.querySelector("#verdict")?.textContent;
            now && now !== old ? done((performance.now() - click.timeStamp) / 1000) : requestAnimationFrame(look);
        };
        look();
    }, {once: true, capture: true}));
}"""


def _settle(page: Page) -> None:
    page.locator("[data-test-script-state=notRunning]").wait_for()
    time.sleep(1.5)


def _after_a_new_seed(page: Page) -> float:
    page.evaluate(_WATCH)
    page.get_by_role("button", name="New seed").click()
    return page.evaluate("window.timing")


def _from_live(page: Page, address: str) -> float:
    page.goto(address)
    page.get_by_role("button", name="Pause").wait_for()
    time.sleep(1.5)
    page.evaluate(_WATCH)
    page.get_by_test_id("stTopNavLink").filter(has_text="Compare").click()
    return page.evaluate("window.timing")


def main() -> None:
    """Every click meets a seed that the server has not seen, so nothing comes from the cache of results."""
    baseline = SCENARIO.visitors * SCENARIO.replications / decisions_per_second("thompson", len(SCENARIO.arms))
    times: dict[str, list[float]] = {"Compare, clicked on Live": [], "New seed, clicked on Compare": []}
    switches, reseeds = times.values()
    with serve() as server, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(link(server.url, SCENARIO, "compare"))
        page.locator("#verdict").wait_for()  # the kernels are now loaded
        for repeat in range(REPEATS):
            switches.append(_from_live(page, link(server.url, SCENARIO.replace(seed=10**6 + repeat))))
            _settle(page)
            reseeds.append(_after_a_new_seed(page))
            _settle(page)
    print(f"Five policies × 1,000 runs × 10,000 visitors. The baseline takes {baseline:.2f} s for Thompson alone.")
    for name, seconds in times.items():
        median = statistics.median(seconds)
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"{name}: {median:.2f} s to the verdict ({spread}), {median / baseline:.2f} of the baseline's time")


if __name__ == "__main__":
    main()
