"""Fixtures for every acceptance test. See README.md in this folder."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import CLIS, Sandbox, Workspace
from simulator import Simulator


@pytest.fixture
def sim(request: pytest.FixtureRequest) -> Iterator[Simulator]:
    """`@pytest.mark.simulator(cloud="china", seed=7, replicas=2)` sets its arguments."""
    mark = request.node.get_closest_marker("simulator")
    with Simulator(**(mark.kwargs if mark else {})) as simulator:
        yield simulator
    assert not simulator.crashes, simulator.crashes[0]


@pytest.fixture(params=CLIS)
def workspace(
    request: pytest.FixtureRequest, sim: Simulator, tmp_path: Path
) -> Iterator[Workspace]:
    """Runs the test under Terraform and again under OpenTofu."""
    with Workspace(tmp_path / "workspace", sim, request.param) as made:
        yield made


@pytest.fixture
def terraform(sim: Simulator, tmp_path: Path) -> Iterator[Workspace]:
    with Workspace(tmp_path / "terraform", sim) as made:
        yield made


@pytest.fixture
def sandbox(sim: Simulator, tmp_path: Path) -> Iterator[Sandbox]:
    """For the provider's binary as a command."""
    with Sandbox(tmp_path / "sandbox", sim) as made:
        yield made


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "simulator(**arguments): how the sim fixture is made")
