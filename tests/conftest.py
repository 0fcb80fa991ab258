import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process. Those that run alone go first, and then the slowest files."""
    for item in items:
        group = "alone" if item.get_closest_marker("alone") else item.path.name
        item.add_marker(pytest.mark.xdist_group(group))
    slow = ("test_workflows.py", "test_controls.py", "test_stacks.py", "test_generate.py")
    items.sort(
        key=lambda item: (
            not item.get_closest_marker("alone"),
            item.path.name not in slow,
            item.path.parent.name,
        )
    )


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
