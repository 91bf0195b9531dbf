import pytest

pytest.register_assert_rewrite("testbed", "tests.harness")
