import pytest


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """The app has none, and each AppTest would read every installed package's metadata for them."""
    monkeypatch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
