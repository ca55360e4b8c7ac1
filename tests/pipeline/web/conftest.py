import pytest

from pipeline.hex.automatic.solve import warm_up
from tests.browser import chromium, page, visitor  # noqa: F401
from tests.pipeline.web.served import Server


@pytest.fixture
def serve(tmp_path):
    """Starts servers in the scratch folder, and kills them afterwards."""
    warm_up()  # once here, and not in each server's search
    servers = []

    def start(*args, **options):
        servers.append(Server(tmp_path, *args, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        assert "Traceback" not in server.messages
