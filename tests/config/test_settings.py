import pytest

from convkb.config import settings


def write(machine, text, encoding="utf-8"):
    machine.store.mkdir(exist_ok=True)
    path = machine.store / "config.toml"
    path.write_bytes(text.encode(encoding))
    return path


def setting(machine, key):
    return machine.json("config", key)["settings"][key]


def test_config_prints_every_effective_setting_and_marks_the_changed(machine):
    machine.run("config", "report.max_days", "365")
    assert machine.json("config")["settings"] == settings.defaults() | {"report.max_days": 365}
    assert [line for line in machine.run("config").splitlines() if "改过" in line] == ["report.max_days = 365  # 改过"]


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("language", "en", "en"),
        ("sources.codex", "False", False),
        ("score.depth", "0.5", 0.5),
        ("report.diary_folder", "D:\\笔记\\new", "D:\\笔记\\new"),
        ("obsidian.folder", "2026", "2026"),
        ("highlights.triggers", '["划重点", "备忘"]', ["划重点", "备忘"]),
        ("highlights.triggers", "划重点，备忘", ["划重点", "备忘"]),
        ("sources.exclude_projects", "[私事, tmp*]", ["私事", "tmp*"]),
        ("highlights.triggers", "[]", []),
    ],
)
def test_a_value_is_read_as_people_type_it(machine, key, typed, value):
    machine.run("config", key, typed)
    assert setting(machine, key) == value


@pytest.mark.parametrize(
    ("wrong", "nearest"), [("langauge", "language"), ("report.maxdays", "report.max_days"), ("vault", "obsidian.vault")]
)
@pytest.mark.parametrize("value", [(), ("1",)])
def test_a_wrong_key_is_named_with_the_nearest(machine, wrong, nearest, value):
    result = machine.invoke("config", wrong, *value)
    assert result.exit_code == 2
    assert wrong in result.stderr and nearest in result.stderr
    assert not (machine.store / "config.toml").exists()


@pytest.mark.parametrize(
    ("key", "value", "valid"),
    [
        ("language", "english", "zh / en"),
        ("sources.codex", "maybe", "true / false"),
        ("score.depth", "1.5", "0 到 1"),
        ("score.depth", "nan", "0 到 1"),
        ("report.max_days", "0", "正整数"),
        ("report.max_days", "半年", "正整数"),
    ],
)
def test_a_wrong_value_is_named_with_what_is_valid(machine, key, value, valid):
    path = write(machine, "# 我的设置\n")
    result = machine.invoke("config", key, value)
    assert result.exit_code == 2
    assert all(part in result.stderr for part in (key, value, valid))
    assert path.read_text("utf-8") == "# 我的设置\n"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[report]\nmax_day = 3\n", "report.max_days"),
        ('[report]\nmax_days = "many"\n', "many"),
        ('[obsidian]\nvault = "C:\\Users\\我"\n', "单引号"),
    ],
)
def test_a_wrong_file_is_named_and_help_still_works(machine, text, named):
    path = write(machine, text)
    result = machine.invoke("search", "发票")
    assert (result.exit_code, result.stdout) == (1, "")
    assert str(path) in result.stderr and named in result.stderr
    assert "用法" in machine.run("--help")


def test_config_can_repair_a_wrong_value(machine):
    write(machine, 'language = "klingon"\n')
    machine.run("config", "language", "zh")
    assert setting(machine, "language") == "zh"


def test_comments_and_layout_are_kept(machine):
    text = "# 我的设置\n\n[report]\n# 半年不够\nmax_days = 200  # 先试试\n\n[web]\nport = 9000\n"
    path = write(machine, text)
    machine.run("config", "report.max_days", "365")
    assert path.read_text("utf-8") == text.replace("200", "365")


def test_a_top_level_key_does_not_land_in_the_last_section(machine):
    write(machine, "[web]\nport = 9000\n")
    machine.run("config", "language", "en")
    assert (setting(machine, "language"), setting(machine, "web.port")) == ("en", 9000)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_is_read_and_changed(machine, encoding):
    path = write(machine, "# 我的设置\r\n[obsidian]\r\nfolder = '对话纪要'\r\n", encoding)
    assert setting(machine, "obsidian.folder") == "对话纪要"
    machine.run("config", "web.port", "9000")
    assert (setting(machine, "obsidian.folder"), setting(machine, "web.port")) == ("对话纪要", 9000)
    assert "# 我的设置" in settings.read_own(path)


def test_the_home_folder_can_be_moved(machine):
    machine.store = "~/别处"
    shown = machine.json("config", "web.port", "9000")
    assert shown["path"] == str(machine.path / "别处" / "config.toml")
    assert not (machine.path / ".convkb").exists()


def test_a_misspelt_kind_is_named_with_the_nearest(machine):
    result = machine.invoke("config", "mining.disabled_kinds", "emotions")
    assert "emotion" in result.stderr.replace("emotions", ""), result.output


def test_a_value_written_in_place_of_its_section_gives_way(machine):
    write(machine, 'language = "en"\nweb = 9000\n')
    machine.run("config", "web.port", "9000")
    assert (setting(machine, "web.port"), setting(machine, "language")) == (9000, "en")
