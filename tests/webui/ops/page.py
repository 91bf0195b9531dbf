"""What the dashboard's browser tests share."""

from websockets.sync.client import connect

from testbed.launcher import OPERATOR_KEY


def sign_in(page, key=OPERATOR_KEY):
    page.get_by_label("Operator key").fill(key)
    page.get_by_role("button", name="Sign in").click()


def open_dashboard(town, path="/ops", **options):
    page = town.open(path=path, **options).page
    sign_in(page)
    return page


def open_socket(who, through):
    """It sends no pings, since it would give up on a link that a test has stalled."""
    url = f"ws://127.0.0.1:{through.port}/ws"
    return connect(url, additional_headers=who.headers, proxy=None, max_queue=None, ping_interval=None)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def rows_of(page, who):
    return page.get_by_role("table", name="Connections").get_by_role("row").filter(has_text=who.name)


def open_account(page, who):
    page.get_by_role("searchbox", name="Find an account").fill(who.name)
    card(page, "Accounts").get_by_role("button", name=who.name).press("Enter")
    return page.get_by_role("dialog")
