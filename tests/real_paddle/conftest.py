import os

import pytest

from tests.real_paddle import wheel


@pytest.fixture(scope="session")
def paddle():
    """The wheel's folder. Without it, tests are skipped; in CI they fail."""
    try:
        return wheel.locate()
    except wheel.Unavailable as reason:
        in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
        (pytest.fail if in_ci else pytest.skip)(str(reason))
