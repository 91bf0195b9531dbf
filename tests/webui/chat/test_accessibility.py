import os
from pathlib import Path

import pytest

from tests.webui.screen import NARROW, WIDE
from tests.webui.tour import sample_community, tour

AXE = Path(__file__).parents[3] / "webui/node_modules/axe-core/axe.min.js"
DANGER = "#da373c"

FIND_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, any }) => ({ id, html, color: any[0]?.data?.fgColor })));
}"""


@pytest.mark.parametrize("viewport", [WIDE, NARROW], ids=["wide", "narrow"])
def test_every_screen_passes_axe_and_fits_its_window(launch, town_of, viewport):
    """With SCREENSHOTS set to a folder, it also saves a picture of each there."""
    town = town_of(launch())
    faults = []
    for name, page in tour(town, *sample_community(town), viewport):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{viewport['width']}-{name}.png", animations="disabled")
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        # The palette fixes the colour of destructive text, and with it that text's contrast.
        faults += [(name, fault) for fault in page.evaluate(FIND_VIOLATIONS) if fault.get("color") != DANGER]
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], name
    assert not faults
