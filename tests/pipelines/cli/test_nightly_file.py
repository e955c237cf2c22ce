"""--config, and date patterns in paths."""

import datetime as dt

import pytest

from chronoglot.pipelines import cli
from chronoglot.pipelines.cli import nightly_file
from chronoglot.pipelines.cli.nightly_settings import Settings
from chronoglot.pipelines.dossier.window import Window, filled
from chronoglot.schemas.errors import InputError

BASE = 'inputs = "in"\noutput = "out"\ntarget = "en"\n'


@pytest.fixture
def parse(tmp_path):
    def parse(text, *flags):
        (tmp_path / "night.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli._parse(["timeline", "--config", str(tmp_path / "night.toml"), *flags])[1]

    return parse


def test_values_are_read_as_their_flags_are(parse, tmp_path):
    args = parse("""
        inputs = ["in", "/data/more", "gs://news/in"]
        output = "out"
        targets = ["en", "fr"]
        max-rejected = "5%"
        start = 2024-03-01
        embedder = "owner/model"
        translator = "./translator"
        columns = { text = "Story" }
    """)
    assert args.inputs == [f"{tmp_path}/in", "/data/more", "gs://news/in"]
    assert (args.output, args.target) == (f"{tmp_path}/out", ["en", "fr"])
    assert (args.max_rejected, args.start) == (0.05, dt.date(2024, 3, 1))
    assert (args.embedder, args.translator) == ("owner/model", f"{tmp_path}/./translator")
    assert args.columns == ["text=Story"]


def test_a_flag_beats_a_topic_and_a_topic_beats_the_file(parse):
    text = BASE + "dates = 1\nsentences = 1\n[topics.a]\ndates = 2\nsentences = 2\n[topics.b]"
    args = parse(text, "elsewhere", "--sentences=3", "--output", "there")
    assert (args.inputs, args.output) == (["elsewhere"], "there")
    topics = nightly_file.topic_settings(args).items()
    assert {name: (own.dates, own.sentences) for name, own in topics} == {"a": (2, 3), "b": (1, 3)}


def test_beams_options_come_before_the_command_lines(parse, tmp_path):
    text = """[beam]
        runner = "FlinkRunner"
        setup-file = "setup.py"
        experiments = ["a", "b"]
        labels = { team = "news" }
        no_auth = true
        streaming = false
    """
    args = parse(BASE + text, "--runner", "DirectRunner")
    assert args.inputs == [f"{tmp_path}/in"]
    assert args.beam_flags == [
        "--runner=FlinkRunner",
        f"--setup_file={tmp_path}/setup.py",
        "--experiments=a",
        "--experiments=b",
        '--labels={"team": "news"}',
        "--no_auth",
        "--runner=DirectRunner",
    ]


def test_date_patterns(parse, tmp_path):
    for name in ("2024-02-27/a.txt", "2024-02-28/a.txt", "2024-03-01/a.txt", "2024/03", "2024/02"):
        (tmp_path / name).mkdir(parents=True)
    text = 'inputs = "{date}/*.txt"\noutput = "o/{date:%Y%m%d}"\ntarget = "en"\ndays = 3\n'
    args = parse(text + '[topics.a]\ninputs = "{date:%Y/%m}"', "--today=2024-03-01")
    window, [shared], [own] = Window(args.today, args.days), args.inputs, args.topics["a"]["inputs"]
    days = ("02-28", "02-29", "03-01")
    assert list(window.paths(shared)) == [f"{tmp_path}/2024-{day}/*.txt" for day in days]
    assert window.paths(own) == {f"{tmp_path}/2024/0{n}": dt.date(2024, n, 1) for n in (2, 3)}
    assert filled(args.output, args.today) == f"{tmp_path}/o/20240301"


def test_a_file_as_windows_saves_it(parse):
    assert parse(b"\xef\xbb\xbf" + BASE.replace("\n", "\r\n").encode()).target == ["en"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence = 2", "sentence: unknown setting. The settings are: "),
        ("dates = 0", "dates: Expected `int` >= 1"),
        ("dates = [1, 2]", "dates: Expected `int | null`, got `array`"),
        ("days = 10001", "days: Expected `int` <= 10000"),
        ('method = "best"', "method: best is not one of fusion, "),
        ('summarizer = "best"', "summarizer: best is not one of "),
        ('max-rejected = "few"', "max-rejected: "),
        ('verbose = "yes"', "verbose: Expected `bool | null`, got `str`"),
        ('store = ""', "store: Expected `str` of length >= 1"),
        ("topics = 3", "topics: Expected `object | null`"),
        ('[topics.""]', 'topics."": a name cannot be empty'),
        ('[topics.a]\nstore = "s"', "topics.a.store: unknown setting"),
        ('[topics.a]\ntarget = "elvish"', "topics.a.target: elvish is an unknown language"),
        ("[topics.a]\nstart = 2024-02-01\nend = 2024-01-01", "topics.a.start is after"),
        ("[beam]\nworkers = 2", "beam.workers: unrecognized arguments"),
        ('[beam]\nrunner = "DaskRunner"', "beam.runner: --runner: Beam's DaskRunner"),
        ("dates = ", "not valid TOML in UTF-8: Invalid value (at end of document)"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * 5_000_000, "larger than the limit", id="huge"),
    ],
)
def test_errors_name_the_file_and_the_key(parse, tmp_path, text, message):
    with pytest.raises(InputError) as raised:
        parse(BASE + text)
    assert str(raised.value).startswith(f"{tmp_path}/night.toml: {message}")


def test_every_flag_is_a_setting(parse):
    names = set(vars(parse(BASE))) - {"config", "beam_flags"}
    assert names == set(Settings.__struct_fields__) - {"beam"}
