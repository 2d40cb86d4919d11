import pytest

from topiccli.text.cleaning.masking import has_contact_details, masked


@pytest.mark.parametrize(
    "address",
    [
        "a.b+news@example.com",
        "USER_7@mail.example.org",
        "o'user@example.com",
        "büro@example.com",
        "user＠example.com",
        "user%40example.com",
        "user @ mail.example.com",
        "user [at] example [dot] com",
    ],
)
def test_an_address_is_masked(address):
    assert masked(f"Write to <{address}>. Thanks") == "Write to <[email]>. Thanks"
    assert masked(f"邮箱是{address}请回复") == "邮箱是[email]请回复"


@pytest.mark.parametrize(
    "number",
    [
        "202-555-0143",
        "(202) 555-0143",
        "202.555.0143",
        "202 555 0143",
        "2025550143",
        "1-800-555-0199",
        "+1 202 555 0143",
        "+1 (202) 555-0143",
        "+1-555-0143",
        "+12025550143",
        "555-0143",
        "202-555-\n0143",
        "202-\r\n555-0143",
        "(202) \n555-0143",
        "+44 (0)20 7946 0958",
        "0044 20 7946 0958",
        "020 7946 0958",
        "07700 900123",
        "01 99 00 12 34",
        "030/23125123",
        "010-55550143",
        "13855550143",
        "138 5555 0143",
        "１３８５５５５０１４３",
        "202\u2011555\u20110143",
    ],
)
def test_a_phone_number_is_masked(number):
    assert masked(f"Reach us, {number}. Thanks") == "Reach us, [phone]. Thanks"
    assert masked(f"请联系{number}谢谢") == "请联系[phone]谢谢"
    assert has_contact_details(number)


def test_numbers_side_by_side_and_announced_ones():
    assert masked("202-555-0143 / 202-555-0144") == "[phone] / [phone]"
    assert masked("2024-03-04 202-555-0143") == "2024-03-04 [phone]"
    assert masked("Call me on 5555 0143, 电话：55550143") == "Call me on [phone], 电话：[phone]"


@pytest.mark.parametrize(
    "text",
    [
        "on 2024-03-04 10:30:00, 04.03.2024 10:30 and 03/04/2024",
        "04/09/87 03/09/87",
        "in 1986-\n1987, on 2024-03-\n04, and a list:\n202\n555\n1234",
        "meet me @ home.Then 100 @ 4.50",
        "from 1986-1987, and in 1985 1986 1987",
        "net 1,234,567,890 dlrs, 12345678 shares and 1000000000 yen",
        "pi is 3.14159265358, and 0.000123456789 is small",
        "500-1000 tonnes at 10.50 11.25 12.75, up +1234567.5",
        "version 10.2.1.4455, @support, 5@2.50 and 20240304",
        "the call 2024-03-04",
    ],
)
def test_other_numbers_stay(text):
    assert masked(text) == text


def test_names_are_masked_where_they_are_names():
    names = frozenset({"mrs", "bennet", "Price", "o'hara", "林黛玉"})
    text = "Mrs Bennet's price, said Price to O’Hara. BENNET! 我见林黛玉来了"
    assert masked(text, names) == "[name]'s price, said [name] to [name]. [name]! 我见[name]来了"


def test_long_runs_take_linear_time():
    for text in ("a" * 10**6 + "@", "1 " * 10**5, "a@" * 10**5):
        assert masked(text) == text
