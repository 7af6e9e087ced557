import pytest

from tests.helpers import autoreg, copy_example


@pytest.fixture
def run(tmp_path):
    root = copy_example(tmp_path / "tree")

    def with_config(text, *arguments):
        (root / ".autoreg.toml").write_text(text, encoding="utf-8")
        return autoreg(*arguments, repo=root)

    return with_config


def test_a_table_overrides_the_top_and_the_command_line_both(run):
    config = 'format = "json"\n[check]\nformat = "github"\n'
    assert run(config, "explain", "abs").json["schema"] == 1
    assert run(config, "check", "abs").stdout.startswith("::error ")
    assert run(config, "check", "abs", "--format", "text").stdout.startswith("paddle/")


def test_a_value_at_the_top_skips_commands_that_cannot_take_it(run):
    assert run('format = "sarif"', "check", "abs").json["version"] == "2.1.0"
    assert run('format = "sarif"', "explain", "abs").stdout.startswith("abs: ")


def test_paths_start_at_the_root(run, tmp_path):
    config = 'baseline = "known.json"'
    assert run(config, "check", "--write-baseline", tmp_path / "tree/known.json").code == 0
    assert run(config, "check").code == 0


def test_aliases_add_up(run):
    words = ("check", "a", "b", "--alias", "b=scale", "--format", "json")
    sites = run('[alias]\na = "abs"\nb = "topk"', *words).json["registrations"]
    assert [site["kernel"] for site in sites] == ["abs", "scale"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("basline = 'x'", "unknown key `basline`; did you mean `baseline`?"),
        ("[explain]\nsince = 'main'", "[explain] unknown key `since`"),
        ("[chek]\njobs = 1", "did you mean `check`?"),
        ("check = 1", "`check` must be a table"),
        ("jobs = '2'", "`jobs` must be a positive integer, not '2'"),
        ("jobs = true", "`jobs` must be a positive integer"),
        ("no_cache = 1", "`no_cache` must be true or false"),
        ("[patch]\nformat = 'sarif'", "must be one of text, json"),
        ("alias = {a = 1}", "`alias` must be a table"),
        ("select = 'mising'", "`select`: no code begins with 'mising'"),
        ("backend = []", "`backend` must be a string, or a list of strings"),
        ("jobs =", "is not valid TOML"),
    ],
)
def test_a_bad_file_is_refused(run, text, complaint):
    error = run(text, "check").error
    assert ".autoreg.toml" in error and complaint in error
