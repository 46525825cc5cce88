"""Every secret here is invented, and has `vorpal` or a run of digits in it."""

import re

import pytest

from convkb.text.secrets import MASK, NUMBERS, SECRETS, mask
from tests.support.machine import tool


@pytest.mark.parametrize("secret", [*SECRETS, *NUMBERS], ids=lambda secret: ascii(secret.example)[1:30])
def test_each_pattern_masks_its_example(secret):
    match = re.search(secret.pattern, secret.example, re.ASCII)
    assert secret.confirms(match)
    masked = mask(secret.example)
    assert MASK in masked
    assert "vorpal" not in masked
    assert match["secret"][-4:] not in masked
    assert mask(masked) == masked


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
        'password: «"correct vorpal battery"»',
        '{"password": «"vorpal91"», "user": "su"}',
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
    assert mask(marked.replace("«", "").replace("»", "")) == re.sub("«.*»", MASK, marked)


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
