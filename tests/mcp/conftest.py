from tests.client.conftest import scene  # noqa: F401
