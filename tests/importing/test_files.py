"""Files as people really have them, and files that can't be imported. None of this needs a database."""

import io
import json
import zipfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearth.importing import files, streaming
from hearth.importing.export import Export
from hearth.importing.files import File
from hearth.models.errors import Invalid
from testbed.exports import START, discord_file, discord_message, discord_user, slack_channel, slack_message
from tests.importing.operator import read

MIRA = discord_user("mira")
MESSAGES = [discord_message(100 + n, START + n, MIRA, f"héllo {n} 🔥") for n in range(3)]
NAME = "Club - general [10].json"


def discord(messages=MESSAGES, guild="7", encoding="utf-8"):
    return json.dumps(discord_file(guild, 10, "general", messages), ensure_ascii=False).encode(encoding)


def zipped(contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def texts(folder, contents, service="discord"):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    with closing(Export()) as export:
        read(export, service, folder)
        return [text for [text] in export.db.execute("select text from posts where text is not null order by at")]


CLEAN = {
    "a byte-order mark": {NAME: discord(encoding="utf-8-sig")},
    "UTF-16": {NAME: discord(encoding="utf-16")},
    "overlapping, newest first": {NAME: discord(MESSAGES[:2]), "a/b [part 2].JSON": discord(MESSAGES[:0:-1])},
    "beside one with no text": {
        "a.json": discord([m | {"content": ""} for m in MESSAGES]),
        "b.json": discord(),
    },
    "keys in another order": {NAME: json.dumps(dict(reversed(json.loads(discord()).items()))).encode()},
    "zipped again": {"outer.zip": zipped({"top/inner.zip": zipped({NAME: discord()}), f"__MACOSX/._{NAME}": b"\0\5"})},
    "other files": {
        NAME: discord(),
        "notes.txt": b"\xff",
        "package.json": b'{"name": "x"}',
        "settings.json": b"// not JSON",
        f"{NAME}_Files/forged.json": discord([discord_message(1, START, MIRA, "forged")]),
        f"{NAME}_Files/upload.zip": b"PK",
    },
}


@pytest.mark.parametrize("case", CLEAN)
def test_files_as_people_have_them(tmp_path, case):
    assert texts(tmp_path, CLEAN[case]) == [message["content"] for message in MESSAGES]


def test_the_later_edit_wins_whichever_file_has_it(tmp_path):
    edited = MESSAGES[0] | {"content": "edited", "timestampEdited": "2022-01-01T00:00:00Z"}
    assert texts(tmp_path, {"a.json": discord([edited]), "b.json": discord(MESSAGES[:1])}) == ["edited"]


def test_a_slack_zip_may_not_say_that_its_names_are_utf8(tmp_path):
    lists = {"top/channels.json": json.dumps([slack_channel("C1", "café")])}
    archive = zipped(lists | {"top/caf??/2021-03-01.json": json.dumps([slack_message(START, "U1", "hi")])})
    assert texts(tmp_path, {"export.zip": archive.replace(b"caf??", "café".encode())}, "slack") == ["hi"]


SLACK = {"channels.json": json.dumps([slack_channel("C1", "a")]).encode()}
REFUSED = {
    "cut short": ("discord", {NAME: discord(), "b.json": discord()[:-200]}, "b.json' is cut short"),
    "cut in its header": ("discord", {NAME: discord(), "b.json": discord()[:20]}, "b.json' is cut short"),
    "empty": ("discord", {NAME: discord(), "b.json": b""}, "b.json' is cut short"),
    "a cut zip": ("discord", {"a.zip": zipped({NAME: discord()})[:-30]}, "a.zip' is cut short"),
    "HTML": ("discord", {"a.html": b"<html>"}, "holds no export"),
    "the other service's": ("slack", {NAME: discord()}, "is no Slack export"),
    "two servers": ("discord", {NAME: discord(), "b.json": discord(guild="8")}, "different Discord servers"),
    "a strange entry": ("discord", {NAME: discord([MESSAGES[0], {"id": "1"}])}, "Entry 2 of"),
    "a time with no zone": ("discord", {NAME: discord([MESSAGES[0] | {"timestamp": "2021-03-01"}])}, "Entry 1 of"),
    "the future": ("discord", {NAME: discord([MESSAGES[0] | {"timestamp": "2200-01-01T00:00Z"}])}, "clock"),
    "an empty day": ("slack", SLACK | {"a/2021-03-01.json": b""}, "01.json' is cut short"),
    "a day that is no list": ("slack", SLACK | {"a/2021-03-01.json": b"{}"}, "01.json' is not the list"),
    "deep": ("slack", SLACK | {"a/2021-03-01.json": b'["]]]",' + b"[" * 100_000}, "nested over"),
    "one huge entry": ("slack", SLACK | {"a/2021-03-01.json": b'["' + b"x" * 9_000_000}, "entry of over 8 MB"),
    "zips all the way": ("slack", {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": b""})})})}, "3 times"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_named(tmp_path, case):
    service, contents, words = REFUSED[case]
    with pytest.raises(Invalid, match=words):
        texts(tmp_path, contents, service)


def test_zips_within_a_zip_share_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_ALLOWED_BYTES", 1_500_000)
    inner = zipped({"blank.json": b" " * 1_000_000})
    with pytest.raises(Invalid, match=r"bomb\.zip' would expand to over 250 times"):
        texts(tmp_path, {"bomb.zip": zipped({"a.zip": inner, "b.zip": inner})})


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from(["\\", '"', "[" * 70, "}", "u", "d83d", "🔥", "\0", "\ud83d|", "|\udd25"])),
    st.integers(1, 9),
)
def test_text_is_the_same_wherever_a_piece_ends(parts, piece_bytes):
    text, entries = "".join(parts), []
    content = json.dumps([{"text": text}] * 2).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "PIECE_BYTES", piece_bytes)
        patch.setattr(streaming, "HEADER_PIECE_BYTES", 4)
        streaming.read_list(File("a.json", len(content), lambda: io.BytesIO(content)), None, entries.append)
    assert entries == [{"text": text.encode(errors="ignore").decode().replace("\0", "")}] * 2
