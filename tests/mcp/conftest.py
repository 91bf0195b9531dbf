from tests.client.conftest import scene, shared_hearth  # noqa: F401
