import io
import shutil
import sys
import zipfile

import pytest

from backtrail import InputError
from backtrail.io.sources import is_archive, open_members, without_shared_folders


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def contents(source, **limits):
    with open_members(source, **limits) as members:
        return {member.name: member.read() for member in without_shared_folders(members)}


def test_litter_and_the_outer_folder_are_left_out(tmp_path):
    files = {"all/": "", "all/b/2.txt": "two", "all\\é.txt": "one", "__MACOSX/all/._1.txt": "x"}
    path = tmp_path / "work.zip"
    path.write_bytes(zipped(files | {"all/.DS_Store": "x"}))
    assert is_archive(path)
    assert not is_archive(tmp_path)
    assert contents(path) == {"b/2.txt": b"two", "é.txt": b"one"}


def test_no_name_leads_out_of_the_zip():
    assert list(contents(zipped({"../a": "", "/b": ""}))) == ["a", "b"]


def test_an_empty_zip_has_no_members():
    assert contents(zipped({})) == {}


@pytest.mark.parametrize(
    ("data", "limits", "cause"),
    [
        (zipped({"a": "", "b": ""}), {"max_files": 1}, "limit of 1 files"),
        (zipped({"a": "x" * 2000}), {"max_bytes": 1999}, "1,999 bytes unpacked"),
        (zipped({"a": "text"})[:-9], {}, "The archive is truncated"),
        (zipped({"a": "text"}, zipfile.ZIP_STORED).replace(b"text", b"test"), {}, "a is truncated"),
        (zipped({"a": "text"}, zipfile.ZIP_BZIP2), {}, "unusual"),
    ],
    ids=["members", "bytes", "cut short", "checksum", "bzip2"],
)
def test_a_refusal_names_its_cause(data, limits, cause):
    with pytest.raises(InputError, match=cause):
        contents(data, **limits)


def test_a_caller_may_set_a_lower_limit_for_one_file():
    with (
        open_members(zipped({"a": "text"})) as [member],
        pytest.raises(InputError, match="3 bytes"),
    ):
        member.read(3)


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_and_its_archives_hold_the_same_files(packing, tmp_path):
    for name in ("all/10.txt", "all/9.txt", "all/b/é.txt", "all/.git/x", "all/venv/x", "Thumbs.db"):
        (path := tmp_path / "top" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name, "utf-8")
    source = tmp_path / "top"
    if packing:
        source = shutil.make_archive(tmp_path / "packed", packing, source)
    found = contents(source, skip={"venv"})
    assert list(found.items()) == [(n, f"all/{n}".encode()) for n in ("9.txt", "10.txt", "b/é.txt")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Zoë.py"]),
        ("cp850", ["José Núñez/solve.py", "María García/solve.py", "Jürgen Müller/solve.py"]),
        ("cp852", ["Łukasz Wiśniewski.py", "Žofie Dvořáková.py"]),
        ("cp866", ["Иван Петров.py", "Ольга Смирнова.py"]),
        ("cp1250", ["Łukasz Wiśniewski.py", "Žofie Dvořáková.py"]),
        ("cp1251", ["Иван Петров.py", "Ольга Смирнова.py"]),
        ("cp932", ["佐藤花子.py", "山田太郎.py", "能登表.py"]),
        ("cp936", ["张敏.py", "李娜.py", "王伟.py"]),
    ],
)
def test_names_in_a_zip_are_read_in_their_own_code_page(encoding, names):
    raw = {
        str(number) * len(n.encode(encoding)): n.encode(encoding) for number, n in enumerate(names)
    }
    data = zipped(dict.fromkeys(raw, ""))
    for stand_in, name in raw.items():
        data = data.replace(stand_in.encode(), name)
    assert set(contents(data)) == set(names)


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights")
@pytest.mark.parametrize("packed", [False, True])
def test_empty_folders_and_links_can_be_listed_without_being_followed(packed, tmp_path):
    source = tmp_path / "class"
    (source / "ann").mkdir(parents=True)
    (tmp_path / "secret.py").write_text("secret")
    (source / "bob.py").symlink_to(tmp_path / "secret.py")
    if packed:
        source = shutil.make_archive(tmp_path / "packed", "gztar", source)
    with open_members(source, follow_links=False, folders=True) as [ann, bob]:
        assert (ann.name, bob.name) == ("ann/", "bob.py")
        with pytest.raises(InputError, match="is a link"):
            bob.read()
