import os

import pytest

from mln_bridging.corpus import read_corpus


@pytest.fixture(scope="package")
def sample():
    return read_corpus(["sample"]).documents


@pytest.fixture(scope="package")
def downloaded():
    """Fetches a language model. Without a network, the test is skipped, except in CI."""
    from huggingface_hub import hf_hub_download

    def fetch(name):
        try:
            hf_hub_download(name, "model.safetensors")
        except OSError:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"{name} cannot be downloaded")
        return name

    return fetch


@pytest.fixture(scope="package")
def small_encoder(downloaded):
    return downloaded("distilbert/distilbert-base-uncased")
