"""Headless Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 20_000
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# The full Chromium draws its own address bar as web pages, which doubles the cost of each new window.
_OWN_PAGES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI"
# Only the last --disable-features counts, so these repeat what Playwright turns off.
_UNSTEADY = (
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,"
    "HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def open_chromium():
    with sync_playwright() as playwright:
        arguments = [*_QUIET, f"--disable-features={_OWN_PAGES},{_UNSTEADY}"]
        # The shell is Chromium without its own windows, and opens a page with 40% less CPU. None means Playwright's.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=arguments)
