import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


SLOWEST = ("test_workflows.py", "test_controls.py", "test_stacks.py", "test_generate.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process. Those that run alone go first, beside the unit tests."""

    def place(item):
        if item.get_closest_marker("alone"):
            return 0, item.path.name == "test_greedy_apps.py"  # It needs idle cores.
        return 1 + (item.path.parent.name != "unit"), item.path.name not in SLOWEST

    for item in items:
        group = "alone" if item.get_closest_marker("alone") else item.path.name
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=place)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
