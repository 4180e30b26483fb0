import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from vmmr.errors import VmmrError
from vmmr.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff")))
@example("Ã© ™§¤ トヨタ Лада پراید")
def test_unicode_is_read_exactly(tmp_path_factory, encoding, name):
    file = tmp_path_factory.getbasetemp() / "unicode.csv"
    file.write_bytes(f"a.jpg,{name}".encode(encoding))
    assert read_text(file, limit_mb=1) == f"a.jpg,{name}"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1252", "Citroën"), ("cp1251", "Kia Рио"), ("cp1250", "Łada"), ("shift_jis", "トヨタ")],
)
def test_legacy_encodings_are_refused_not_guessed(tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(f"path,label\na.jpg,{name}\n".encode(encoding))
    with pytest.raises(VmmrError, match="Save it as UTF-8"):
        read_text(tmp_path / "a.csv", limit_mb=1)


def test_a_file_over_the_limit_is_refused(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"x" * (2**20 + 1))
    with pytest.raises(VmmrError, match="limit of 1 MB"):
        read_text(tmp_path / "a.csv", limit_mb=1)
