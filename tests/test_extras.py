import pytest

from vmmr import extras
from vmmr.config.reading import build
from vmmr.errors import SettingsError
from vmmr.pipeline.prepare import prepare


@pytest.mark.parametrize("method", ["embedding", "fused", "cnn", "coarse_to_fine"])
def test_a_neural_method_says_what_to_install(trained, tmp_path, monkeypatch, method):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    values = {"method": method, "dataset.path": str(trained.table), "results": str(tmp_path)}
    with pytest.raises(SettingsError, match=rf"{method} needs torch.*pip install '\.\[neural\]'"):
        prepare(build(values), threads=1)
