from tests.browser.conftest import ana, ben, browser, lab, proxy, town, town_of  # noqa: F401
