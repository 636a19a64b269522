import pytest

from topicwire import TopicwireError
from topicwire.settings import FROM_ENVIRONMENT, load


@pytest.fixture
def read(tmp_path, monkeypatch):
    for name in (*FROM_ENVIRONMENT.values(), "UNSET"):
        monkeypatch.delenv(name, raising=False)

    def read(text, **flags):
        (tmp_path / "settings.toml").write_text(text, "utf-8-sig")
        return load(tmp_path / "settings.toml", flags)

    return read


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lisen = 'a:1'", r"'lisen'; did you mean 'listen'"),
        ("[[feeds]]\nurl = 's3cret'\nfulltext = true", r"'fulltext' in feeds\[0\]; did you mean 'full_text'"),
        ("[[subscriptions]]\nname = 'a'\nhosts = []", r"'hosts'.*above the first"),
        ("poll = 's3cret'", r"got `str` in poll"),
        ("poll = 0", r"> 0.* in poll"),
        ("token = s3cret", r"not TOML.*line 1"),
        ("token = '${UNSET}'", r"UNSET, which is not set"),
        ("token = 's3cret'\nread_token = 's3cret'", "must differ"),
        ("listen = '8760'", "HOST:PORT"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_quoted(read, text, cause):
    with pytest.raises(TopicwireError, match=cause) as refusal:
        read(text)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("listen", ["0.0.0.0:8760", "[::]:8760", "192.0.2.7:80", "news.example:80"])
def test_any_address_but_loopback_needs_a_token(read, listen, monkeypatch):
    with pytest.raises(TopicwireError, match="needs a token"):
        read("", listen=listen)
    monkeypatch.setenv("TOPICWIRE_READ_TOKEN", "s3cret")
    assert read("", listen=listen).read_token == "s3cret"


def test_flags_outrank_the_file_and_paths_start_from_its_folder(read, tmp_path):
    settings = read("poll = 5\nstate = 'here'\nwebhooks = ['a/$${b}']", poll=7.0, webhooks=["c"], listen=None)
    assert (settings.poll, settings.state, settings.webhooks) == (7, str(tmp_path / "here"), ("a/${b}", "c"))
    assert settings.address == ("127.0.0.1", 8760)


def test_a_number_may_come_from_the_environment_and_a_level_in_any_case(tmp_path, monkeypatch):
    monkeypatch.setenv("POLL", "30")
    (file := tmp_path / "settings.toml").write_text(
        'poll = "${POLL}"\n[[subscriptions]]\nname = "Oil"\nlevel = "Minor"'
    )
    settings = load(file, {})
    assert (settings.poll, settings.subscriptions[0].name, settings.subscriptions[0].level) == (30, "Oil", "minor")
