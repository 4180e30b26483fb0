from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.config.reading import DEFAULTS, build, combine, read_assignments, read_file
from vmmr.config.settings import Settings
from vmmr.config.sweep import expand
from vmmr.config.writing import as_yaml
from vmmr.errors import SettingsError

ROOT = Path(__file__).parents[1]


def given_as(*assignments):
    return combine([], read_assignments(assignments))


def test_config_yaml_is_the_defaults():
    """After a change: python -m vmmr.config.writing > config.yaml"""
    assert (ROOT / "config.yaml").read_text() == as_yaml(Settings())


def test_the_settings_page_names_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    assert [key for key in DEFAULTS if f"`{key}`" not in page] == []


@given(
    st.text(min_size=1).filter(lambda text: text.strip().lower() not in ("", "~", "null", "none"))
)
def test_written_settings_read_back_the_same(tmp_path_factory, text):
    settings = build({"dataset.path": text, "svm.cost": 1e-4, "sweep": {"seed": ["1", "2"]}})
    path = tmp_path_factory.mktemp("settings") / "my.yaml"
    path.write_text(as_yaml(settings), "utf-8")
    assert build(read_file(path)) == settings


@pytest.mark.parametrize(
    "content",
    [
        b"codebook:\n  words: 1200\nencoding: {search: exact}\n",
        b"codebook.words: 1200\nencoding.search: exact",
        b"\xef\xbb\xbfCodebook:\r\n  Words: '1200'\r\n\r\nENCODING:\r\n  search: Exact\r\nsvm:\r\n",
        "codebook:\xa0\n\xa0\xa0words:\xa01200\nencoding.search\xa0: exact".encode(),
        "# mine\n---\ncodebook.words: 1200.0\nencoding.search: exact\nsweep: none".encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_settings(tmp_path, content):
    (path := tmp_path / "gate.yaml").write_bytes(content)
    assert combine([path], {}) == given_as(
        "name=gate", "codebook.words=1200", "encoding.search=exact"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("codebook:\n\twords: 5", "line 2 is not valid YAML"),
        ("svm: {cost: 1}\nsvm: {folds: 3}", "line 2.*svm is given twice"),
        ("codebook.words=1200", "key: value"),
        ("svm.cost: 0,5", "svm.cost cannot be '0,5'"),
    ],
)
def test_a_file_that_is_ambiguous_is_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "gate.yaml").write_text(content)
    with pytest.raises(SettingsError, match=message):
        combine([path], {})


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("codebook.word", "codebook.words"),
        ("encoding.neighbours", "encoding.neighbors"),
        ("codebok.words", "codebook.words"),
        ("comparisons", "encoding.comparisons"),
        ("M", "codebook.words"),
        ("sweep.encoding.comparison", "encoding.comparisons"),
    ],
)
def test_a_misspelt_setting_is_refused_with_the_nearest_name(wrong, right):
    with pytest.raises(SettingsError, match=f"Did you mean {right}[?]"):
        expand(given_as(f"{wrong}=4"))


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("codebook.words=many", "codebook.words cannot be 'many'.*integer"),
        ("codebook.words=1201", "even"),
        ("codebook.words=1000000", "32768"),
        ("encoding.search=fast", "'cells', 'kdtree' or 'exact'"),
        ("encoding.comparisons=3", "at least encoding.neighbors"),
        ("descriptors.sizes=[4,x]", "descriptors.sizes"),
        ("svm.cost=nan", "finite"),
        ("unknown.turn_away=5", "0.9"),
        ("name=../elsewhere", "plain folder name"),
        ("name=cache", "plain folder name"),
        ("sweep.results=[a,b]", "cannot be swept"),
        ("sweep.seed=[]", "no value"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_a_wrong_value_is_refused_with_what_is_allowed(assignment, message):
    with pytest.raises(SettingsError, match=message):
        expand(given_as(assignment))


def test_a_run_is_named_after_its_file_or_else_its_dataset(tmp_path):
    assert given_as().name == "demo"
    assert given_as("dataset.path=data/gate.csv").name == "gate"
    assert given_as(f"dataset.path={tmp_path}/").name == tmp_path.name
    (tmp_path / "cars.v2").symlink_to(tmp_path)
    assert given_as(f"dataset.path={tmp_path}/cars.v2").name == "cars.v2"
    assert given_as("dataset.path=.").name == Path.cwd().name
    assert given_as("name=007").name == "007"
    assert combine([ROOT / "examples/paper.yaml"], {"dataset.path": "gate.csv"}).name == "paper"


def test_the_papers_example_sweeps_its_tables():
    points = expand(combine([ROOT / "examples/paper.yaml"], {}))
    assert [tuple(point.columns.values()) for point in points] == [
        (1200, 100), (1200, 500), (3600, 100), (3600, 500),
    ]  # fmt: skip


def test_a_sweep_of_named_settings_fills_in_what_each_leaves_out():
    sweep = "sweep=[{name: small, codebook: {words: 100}}, {name: soft, svm.cost: 1}]"
    points = expand(given_as(sweep, "repeats=2", "seed=7"))
    assert [point.columns for point in points] == [
        {"setting": "small", "codebook.words": 100, "svm.cost": None},
        {"setting": "soft", "codebook.words": 3600, "svm.cost": 1.0},
    ]
    assert [settings.seed for settings in points[1].seeds] == [7, 8]


def test_one_value_written_twice_is_one_point():
    assert len(expand(given_as("sweep.svm.cost=[1, 1.0, 1e0]"))) == 1


def test_a_sweep_past_the_limit_is_refused_before_it_is_expanded():
    many = list(range(8, 20_000, 2))
    with pytest.raises(SettingsError, match="limit"):
        expand(build({"sweep": {"codebook.words": many, "seed": many, "mlp.hidden": many}}))


def test_the_types_example_sweeps_the_methods():
    points = expand(combine([ROOT / "examples/types.yaml"], {}))
    assert [each.seeds[0].method for each in points] == ["exemplar_lda", "bow", "hog_forest", "llc"]


def test_a_job_is_not_refused_for_the_defaults_of_settings_that_it_does_not_read():
    values = {"method": "exemplar_lda", "hog.size": 64}
    with pytest.raises(SettingsError, match=r"lda\.window is 5"):
        build(values)
    assert build(values, partial=True).cells == 4


def test_the_settings_that_a_run_once_wrote_still_read():
    assert given_as("lda.decay=0.1", "cnn.held_out=0.15", "regions.epochs=0.4") == given_as()
    with pytest.raises(SettingsError, match=r"lda\.decay is fixed at 0\.1"):
        given_as("lda.decay=3")


@pytest.mark.parametrize("name", ["compare", "compcars"])
def test_the_papers_recipe_is_the_same_in_every_example(name):
    ours = expand(combine([ROOT / f"examples/{name}.yaml"], {}))[0].seeds[0]
    papers = expand(combine([ROOT / "examples/paper.yaml"], {}))[2].seeds[0]
    assert ours.recipe().model_dump(exclude={"detector"}) == papers.recipe().model_dump(
        exclude={"detector"}
    )
