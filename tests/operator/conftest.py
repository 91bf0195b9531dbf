from tests.api.conftest import ana, atlas, beacon, ben, general, lab  # noqa: F401
