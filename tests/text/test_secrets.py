"""Every secret here is invented."""

import random
import re
import string
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convkb.text.secrets import MASK, labels, looks_random, mask, places, shapes
from convkb.text.secrets.conversation import Conversation
from tests.support.machine import FIXTURES, tool

ALPHABETS = {
    "mix": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "low": string.ascii_lowercase,
    "up": string.ascii_uppercase,
}


def plain(marked):
    return marked.replace("«", "").replace("»", "")


def hidden(marked):
    return re.sub("(?s)«.*?»", MASK, marked)


def turns_of(line):
    pick, made = random.Random(line), []

    def invent(match):
        if match[1] == "uuid":
            made.append(str(uuid.UUID(int=pick.getrandbits(128))))
        elif match[1] != "same":
            made.append("".join(pick.choices(ALPHABETS[match[1]], k=int(match[2]))))
        return made[-1]

    line = re.sub(r"\{(mix|hex|low|up|uuid|same)(\d*)\}", invent, line)
    return line.replace("\\n", "\n").replace("\\t", "\t").split(" ⏎ ")


def heard(turns):
    conversation = Conversation()
    once = [conversation.hear(("user", "assistant")[n % 2], turn)[0] for n, turn in enumerate(turns)]
    return [conversation.without_repeats(turn) for turn in once]


@pytest.mark.parametrize("shape", shapes.SHAPES, ids=lambda shape: shape.name)
def test_each_shape_finds_its_example(shape):
    match = re.search(shape.pattern, plain(shape.example), re.ASCII)
    assert f"«{match['secret']}»" in shape.example
    assert (match.span("secret")) in shapes.spans(plain(shape.example), plain(shape.example).lower())
    assert mask(plain(shape.example)) == hidden(shape.example)


@pytest.mark.parametrize("place", places.PLACES, ids=lambda place: place.name)
def test_each_place_finds_its_example(place):
    text = plain(place.example)
    [(start, end)] = place.find(text, labels.labels_in(text, text.lower())[0])
    assert f"«{text[start:end]}»" in place.example
    assert mask(text) == hidden(place.example)


def test_invented_conversations_lose_their_secrets_and_nothing_else():
    lines = (FIXTURES / "secrets.txt").read_text("utf-8").splitlines()
    cases = [turns_of(line) for line in lines if not line.startswith("#")]
    assert len(cases) > 300
    wanted = [list(map(hidden, turns)) for turns in cases]
    assert [heard(map(plain, turns)) for turns in cases] == wanted
    assert [heard(turns) for turns in wanted] == wanted, "masking again must change nothing"


@given(st.lists(st.sampled_from([*"是İ：:|,'\"`\\(.ｋ \n\t", "密码", "key", "pwd", "cvv", "48291", "a1!b2c", MASK])))
def test_what_is_not_masked_stays_in_its_order(pieces):
    text = "".join(pieces)
    for turn in heard([text, text, text]):
        assert re.fullmatch(".+".join(map(re.escape, turn.split(MASK))), text, re.DOTALL)


def test_another_form_of_a_turn_loses_the_same_secret():
    conversation = Conversation()
    conversation.hear("assistant", "请提供密码")
    assert conversation.hear("user", "vorpal", "[09:00] su: vorpal") == [MASK, f"[09:00] su: {MASK}"]


@pytest.mark.parametrize(
    "text", ["k3JvQ9xT2mWb7ZpL", "`0a1b2c3d4e5f60718293`", "Tiger#2025", "482913", f"{MASK} x7k2m9"]
)
def test_a_bare_key_or_code_looks_random(text):
    assert looks_random(text)


@pytest.mark.parametrize(
    "text",
    ["", "打印又偏了", "ModuleNotFoundError", "python3", "qwen3-max", "report2026.xlsx", "fix 482913", "订单 482913"],
)
def test_words_and_names_do_not(text):
    assert not looks_random(text)


@pytest.mark.parametrize(
    "marked",
    [
        "密码是«Vorpal#91»，别外传",
        "密码改成了«vorpal91»",
        "密码我已经改为 «vorpal91» 了",
        "密码就用«vorpal91»吧",
        "密码（测试库）是«vorpal91»",
        "账号 admin 密码 «vorpal@123»",
        "WiFi密码：«88886666»",
        "密码：\n«vorpal91»",
        "密碼為「«vorpal91»」",
        "**密码**：«vorpal91»",
        "密码是«ｖｏｒｐａｌ９１»",
        "邮箱授权码是«abcdvorpalefghij»",
        "验证码«483920»",
        "my password is «vorpalsword»",
        "the password for the staging db is «V0rpal!»",
        'password: "«correct vorpal battery»"',
        '{"password": "«vorpal91»", "user": "su"}',
        "DB_PASS=«vorpal91»",
        "PASSWORD_DB2=«vorpal91»",
        "SECRET_TOKEN=«vorpal91»",
        "MYSQL_ROOT_PASSWORD: «vorpal»",
        "login --password «vorpal91» --verbose",
        "sshpass -p «vorpal91» ssh host",
        "curl -s -u admin:«vorpal91» https://example.com",
        "redis://:«vorpal91»@cache:6379/0",
        "postgres://su:«密码vorpal»@db/shop",
        "AMAP_KEY=«0a1b2c3dvorpal4e5f»",
        "aws_secret_access_key = «wJalr/vorpal+K7MDENG/bPxRfi»",
        "密钥是«0a1b2c3dvorpal»，收好",
        "用«sk-ant-api03-vorpal_0123456789abcdef»试试",
        "用«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.vorpal»登录",
        "«xoxb-1234567890-vorpal0123456789»",
        "https://oapi.example/robot/send?access_token=«0a1b2c3dvorpal4e5f»",
        "身份证号«11010519491231002X»请保密",
        "转到«6222021234567890128»这张卡",
    ],
)
def test_the_secret_and_nothing_else_is_masked(marked):
    assert mask(plain(marked)) == hidden(marked)


@pytest.mark.parametrize(
    "text",
    [
        "密码已重置",
        "密码已经重置了吗",
        "密码是什么？",
        "密码是多少",
        "密码为空",
        "密码是明文存储",
        "密码是六位数字",
        "密码：必填",
        "密码 8-16 位",
        "忘记密码怎么办",
        "密码用 bcrypt 加密",
        "The password is wrong.",
        "the password was changed yesterday",
        "I need a password to continue",
        "Use a password manager",
        "def login(password: str):",
        'password = request.form["password"]',
        "password=${DB_PASSWORD}",
        "api_key = os.environ['OPENAI_API_KEY2']",
        "打开 reset_password_v2.py",
        "PWD=/home/su/shop2",
        "max_tokens=4096, token: 1200",
        "primary_key=customer_id2",
        "pip install sk-learn-extra-estimators",
        "task-0123456789abcdef0123",
        "mysql -u root -p shop",
        "mysql --port 3306",
        "http://localhost:8080/users/@me",
        "git@example.com:su/shop.git",
        "订单号 4111111111111111",
        "时间戳 1785459600000，电话 13800138000",
        "discard 1785459600000",
        "commit 5d0c7f3e91b24c68a7d42e6f08b1c9355d0c7f3e",
        "5d0c7f3e-91b2-4c68-a7d4-2e6f08b1c935",
    ],
)
def test_look_alikes_stay(text):
    assert mask(text) == text


def test_no_secret_reaches_the_store_by_any_field(machine):
    failing = tool("Bash", "Error: bad password=vorpal91", command="mysql -u root -pvorpal91")
    machine.say("a", "记住，密码是vorpal91", *failing, "已用密码 vorpal91 登录", title="密码是vorpal91")
    machine.run("ingest")
    assert machine.texts() == [f"记住，密码是{MASK}"]
    assert not [path for path in machine.store.iterdir() if path.is_file() and b"vorpal" in path.read_bytes()]
