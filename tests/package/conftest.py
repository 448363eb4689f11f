import pytest


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    """An empty folder, and no runtime but what a package brings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("OPVET_RUNTIME", raising=False)
