from pathlib import Path

import pytest

from tests.app.cli.running import Command


@pytest.fixture(scope="session")
def softmargin(service) -> Command:
    return Command(service.url)


@pytest.fixture(scope="session")
def model(softmargin) -> str:
    """A model of the example, which no test may change."""
    return softmargin.train("by-command")


@pytest.fixture(scope="session")
def model_file(softmargin, model, tmp_path_factory) -> Path:
    file = tmp_path_factory.mktemp("export") / "churn.safetensors"
    softmargin("export", model, file)
    return file
