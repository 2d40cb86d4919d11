"""The exports of WhatsApp, LINE, QQ, Slack and Telegram."""

import json
import zipfile

import pytest

from topiccli.text.entries import Document, Skipped


def messages(found, *columns):
    documents = (each for each in found if isinstance(each, Document))
    return [(" ".join(each.text.split()), *map(each.metadata.get, columns)) for each in documents]


@pytest.mark.parametrize(
    "stamp",
    [
        "25/03/2024, 21:05 - ",
        "3/25/24, 9:05\u202fPM - ",
        "25/3/24 9:05 p.\xa0m. - ",
        "25.03.24, 21:05 - ",
        "25.03.24,\xa021:05\xa0-\xa0",
        "25.03.24, 9:05 abends - ",
        "25-03-2024 21:05 - ",
        "25/03/2024 à 21:05 – ",
        "2024-03-25 21 h 05 - ",
        "25.3.2024 klo 21.05 - ",
        "25/03/24 21.05 - ",
        "2024/3/25 下午9:05 - ",
        "2024. 3. 25. 오후 9:05 - ",
        "25/03/2024, 9:05 in the evening - ",
        "٢٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "[25/03/2024, 21:05:59] ",
        "\u200e[3/25/24, 9:05:59\u202fPM] ",
        "[25.03.24, 21:05:59] ",
        "[25.3.2024 klo 21.05.59] ",
        "[2024-03-25, 9:05:59 p.m.] ",
        "[2024/3/25 晚上9:05:59] ",
        "[21:05, 25/03/2024] ",
        "25/03/2024, 21:05:59: ",
    ],
)
def test_whatsapp_in_every_spelling(read, stamp):
    chat = f"{stamp}A made this group\n{stamp}+1 555 0100: Tea at 5: yes\nor later\n{stamp}B: No\n"
    assert messages(read("chat.txt", chat), "sender", "date") == [
        ("Tea at 5: yes or later", "+1 555 0100", "2024-03-25 21:05"),
        ("No", "B", "2024-03-25 21:05"),
    ]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("<Media omitted>", ""),
        ("<Medien ausgeschlossen>", ""),
        ("\u200eBild weggelassen", ""),
        ("image omitted", ""),
        ("\u200e<attached: 0001-PHOTO.jpg>", ""),
        ("plan.pdf • \u200e2 pages \u200edocument omitted", ""),
        ("\u200eMessages and calls are end-to-end encrypted.", ""),
        ("You deleted this message", ""),
        ("IMG-1.jpg (Datei angehängt)\nOur hut", "Our hut"),
        ("Our hut \u200eimage omitted", "Our hut"),
        ("Our hut \u200e<Diese Nachricht wurde bearbeitet.>", "Our hut"),
        ("@\u2068B C\u2069 come <This message was edited>", "come"),
        ("POLL:\nWhen?\nOPTION: Noon (2 votes)", "When? Noon"),
        ("example.com (my site)", "example.com (my site)"),
        ("I omitted the salt", "I omitted the salt"),
    ],
)
def test_what_whatsapp_writes_is_no_text(read, message, text):
    chat = f"[25/03/2024, 21:05:00] A: Hi\n[25/03/2024, 21:06:00] ~\u202fB: {message}\n"
    _, found = read("_chat.txt", chat, lines=True)
    assert messages([found], "sender") == ([(text, "B")] if text else [])


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["1/2/24", "1/13/24"], "2024-01-02 00:05"),
        (["1/2/24", "9/2/24", "2/3/24"], "2024-02-01 00:05"),
        (["1/2/24", "1/3/24"], "1/2/24 00:05"),
    ],
)
def test_the_whole_chat_tells_whether_the_day_comes_first(read, days, first):
    chat = "".join(f"{day}, 12:05 AM - A: Hi\n" for day in days)
    assert read("chat.txt", chat)[0].metadata["date"] == first


@pytest.mark.parametrize(
    "line",
    [
        "[2024-03-25 21:05:00] app.ERROR: disk",
        "2024-03-25 21:05:00,123 - disk: full",
        "2024-03-25 21:05:00 started worker(12345)",
    ],
)
def test_a_log_is_no_chat(read, line):
    assert [each.text for each in read("a.log", f"{line}\n{line}", lines=True)] == [line] * 2


def test_quotes_in_a_name_and_in_a_notice(read):
    lines = ['A "Ace" B: Hi', 'A changed the subject to "Huts: 2024"', "C: Yes"]
    chat = "Our chat\n\n" + "".join(f"25/03/2024, 21:05 - {line}\n" for line in lines)
    assert messages(read("chat.txt", chat), "sender") == [("Hi", 'A "Ace" B'), ("Yes", "C")]


@pytest.mark.parametrize(
    ("heading", "day", "time"),
    [
        ("[LINE] Chat history in Huts\nSaved on: 2024/04/01 09:00", "2024/03/25(Mon)", "21:05"),
        ("Chat history with B\nSaved on: 4/1/2024, 9:00", "Mon, 3/25/2024", "9:05\u202fPM"),
        ("[LINE] Chat history with B", "Monday, March 25, 2024", "9:05PM"),
        ("[LINE] 與B的聊天記錄\n儲存日期： 2024/04/01 09:00", "2024/03/25（一）", "下午09:05"),
        ("[LINE] Bとのトーク履歴\n保存日時：2024/04/01 09:00", "2024.03.25 月曜日", "午後9:05"),
    ],
)
def test_line(read, heading, day, time):
    said = [
        'A C\t"Tea ""soon""\n\nDue 2024/05/06\nor later"',
        "B\t[Sticker]",
        "B\t☎ Call time 0:15",
        "\tD joined the group.",
        "D left the group.",
        "B\tNo",
    ]
    first = f"{day}\n" + "".join(f"{time}\t{each}\n" for each in said)
    second = f"{day.replace('25', '26')}\n{time}\tB\tYes\n"
    found = read("chat.txt", f"{heading}\n\n{first}\n{second}")
    assert messages(found, "sender", "date") == [
        ('Tea "soon" Due 2024/05/06 or later', "A C", "2024-03-25 21:05"),
        ("No", "B", "2024-03-25 21:05"),
        ("Yes", "B", "2024-03-26 21:05"),
    ]
    assert sum(isinstance(each, Skipped) for each in found) == 4


QQ_GROUP = "{0}\n消息分组:我的群聊\n{0}\n消息对象:茶友\n{0}\n\n".format("=" * 64)


@pytest.mark.parametrize(
    "heading", ["消息记录（此消息记录为文本格式，不支持重新导入）\n\n" + QQ_GROUP, ""]
)
def test_qq(read, heading):
    chat = (
        "2024-03-25 9:05:00 甲(123456)\n喝茶吗[图片]\n下午见\n\n"
        "2024-03-25 21:06:00 乙<b@example.com>\n[表情]\n\n"
        f"2024-03-25 21:07:00 系统消息(10000)\n丙加入本群\n\n{QQ_GROUP}"
        "2024-03-26 21:08:00 乙<b@example.com>\n@甲 好的\n"
    )
    assert messages(read("chat.txt", heading + chat), "sender", "date") == [
        ("喝茶吗 下午见", "甲(123456)", "2024-03-25 09:05"),
        ("好的", "乙<b@example.com>", "2024-03-26 21:08"),
    ]


def slack_message(text, **more):
    return {"type": "message", "user": "U1", "text": text, "ts": "1711400700.000100"} | more


SLACK = {
    "channels.json": [{"id": "C1", "name": "Huts"}],
    "users.json": [{"id": "U1", "name": "a", "real_name": "A B"}],
    "integration_logs.json": [],
    "Huts/2024-03-25.json": [
        slack_message("<@U1> has joined the channel", subtype="channel_join"),
        slack_message(
            "<!here> <#C1|huts> see <https://example.com|the plan> at 10:30:00 :+1::skin-tone-2:",
            blocks=[{"text": "again"}],
        ),
    ],
}


@pytest.mark.parametrize("name", ["export", "export.zip", "export/Huts"])
def test_slack(read, tmp_path, name):
    (tmp_path / "export/Huts").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for path, content in SLACK.items():
            (tmp_path / "export" / path).write_text(json.dumps(content), "utf-8")
            archive.writestr(path, json.dumps(content))
    found = read(name)
    assert messages(found, "sender", "channel", "date", "blocks") == [
        ("see the plan at 10:30:00", "A B", "Huts", "2024-03-25 21:05:00", None)
    ]
    assert sum(isinstance(each, Skipped) for each in found) == (1 if "Huts" in name else 4)


@pytest.mark.parametrize("column", [None, "text", "chats.list.messages.text"])
def test_telegram(read, column):
    chats = [
        {
            "name": name,
            "id": 9,
            "messages": [{"id": 1, "from": "A", "text": text, "text_entities": []}],
        }
        for name, text in (("Huts", "tea"), ("Trams", ["c", {"type": "bold", "text": "ake"}]))
    ]
    export = {"about": "Yours", "contacts": {"list": [{"name": "A"}]}, "chats": {"list": chats}}
    found = read("result.json", json.dumps(export), text_column=column)
    assert messages(found, "from", "chats.list.name") == [
        ("tea", "A", "Huts"),
        ("cake", "A", "Trams"),
    ]
    assert "text_entities" not in found[0].metadata
    assert [each.id for each in found] == ["result.json:1", "result.json:2"]
