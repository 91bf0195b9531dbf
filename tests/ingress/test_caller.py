import pytest

from hearth.ingress.caller import Caller
from hearth.settings import Settings


def behind_a_proxy(headers):
    return Caller(lambda name: [headers[name]] if name in headers else [], "127.0.0.1", Settings())


@pytest.mark.parametrize(
    ("forwarded", "address"),
    [
        ("192.0.2.7", "192.0.2.7"),
        ("192.0.2.7:50412", "192.0.2.7"),
        ("198.51.100.1:1, 192.0.2.7:50412, 127.0.0.1:9", "192.0.2.7"),
        ("2001:db8::7", "2001:db8::7"),
        ("2001:db8::7:443", "2001:db8::7:443"),
        ("[2001:db8::7]", "2001:db8::7"),
        ("[2001:db8::7]:50412", "2001:db8::7"),
        ("[::ffff:192.0.2.7]:50412", "192.0.2.7"),
        ("[]:1", "0.0.0.0"),
        ("unknown", "0.0.0.0"),
    ],
)
def test_a_forwarded_address_may_have_a_port(forwarded, address):
    assert str(behind_a_proxy({"X-Forwarded-For": forwarded}).address) == address


@pytest.mark.parametrize(
    ("host", "origin", "is_own"),
    [
        ("chat.example.org:443", "https://chat.example.org", True),
        ("chat.example.org:80", "http://chat.example.org", True),
        ("Chat.example.org", "https://chat.example.org:443", True),
        ("[2001:db8::7]:443", "https://[2001:db8::7]", True),
        ("chat.example.org:443", "http://chat.example.org", False),
        ("chat.example.org:8443", "https://chat.example.org", False),
        ("chat.example.org", "https://chat.example.org:80", False),
        ("chat.example.org:443", "https://other.example.org", False),
    ],
)
def test_a_default_port_is_the_same_as_none(host, origin, is_own):
    assert behind_a_proxy({"Host": host, "Origin": origin}).is_own_origin == is_own


@pytest.mark.parametrize("size", [9000, 15_800])
async def test_other_sites_cookies_may_fill_the_head(ana, size):
    headers = {"Cookie": f"other={'x' * size}; {ana.headers['Cookie']}"}
    await ana.call("GET", "/me", 200, headers=headers)
    await ana.connect(headers=headers)
