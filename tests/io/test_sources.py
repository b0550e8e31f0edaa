import io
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
