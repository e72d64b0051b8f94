import gzip
import io
import zipfile
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bandit_core.data import ALL_SHEETS, DataError, Limits, read_files

HEADER = ["arm", "visitors", "conversions"]


def parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8-sig", "Été"),
        ("utf-16", "Été"),
        ("cp1252", "£5 off"),
        ("cp1252", "10 € Rabatt"),
        ("cp1252", "Größe"),
        ("cp1252", "Don’t wait – buy"),
        ("cp949", "새 버튼"),
        ("cp1251", "Контроль"),
    ],
)
def test_encodings(totals, encoding, name):
    text = f"arm\tvisitors\tconversions\r\n{name}\t100\t5\r\nB\t200\t7\r\n"
    assert totals(text.encode(encoding)) == {name: (5, 100), "B": (7, 200)}


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_names_that_appear_only_far_down(totals, encoding):
    text = "arm,converted\n" + "A,0\n" * 100_000 + "새로운 버튼,1\n" * 30_000
    assert totals(text.encode(encoding)) == {"A": (0, 100_000), "새로운 버튼": (30_000, 30_000)}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"\xe1\x80", "empty"),  # half a character
        (b"\xef\xbb\xbf", "empty"),
        (b"\n<!DOCTYPE html><html><body>Sign in, please</body></html>", "web page"),
        (b'[{"arm": "A"}]', "JSON"),
        (gzip.compress(b"arm,converted"), "gzip"),
        (b"\xd0\xcf\x11\xe0", "xls"),
        (b"PK\x03\x04 and no more", "damaged workbook"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"arm,visitors,conversions\n", "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_explained(read, data, message):
    with pytest.raises(DataError, match=message):
        read(data)


def test_marks_that_could_be_quotes_do_not_hide_the_separator(totals):
    text = 'arm,users,orders\n"=LINK(""a"")",9,1\n"Use `code`",8,2\n'
    assert totals(text) == {'=LINK("a")': (1, 9), "Use `code`": (2, 8)}


def test_parquet(read):
    result = read(
        parquet(
            {
                "timestamp": [datetime(2024, 1, 2, 5), datetime(2024, 1, 1, 9), datetime(2024, 1, 1, 8)],
                "user_id": [1, 2, 3],
                "variant": pa.array(["A", "B", None]).dictionary_encode(),
                "revenue": [1.234, 0.0, 7.0],
                "tags": [["x"], [], None],
            }
        )
    )
    assert result.total.tolist() == [[0, 0], [1.234, 0]]
    assert result.skipped == {"no arm": 1}


def test_a_file_an_arm(totals):
    files = {"new.csv": "Users;Orders\n30;4\n20;1\n", "control.csv": "orders,users\n2,40\n"}
    assert list(totals(files).items()) == [("control", (2, 40)), ("new", (5, 50))]
    assert totals({"a.csv": "converted\n1\n0\n", "b.csv": "converted\n1\n1\n"}) == {"a": (1, 2), "b": (2, 2)}


def test_campaign_files(read, asked, totals):
    header = "Campaign Name;Date;Spend [USD];Impressions;Website Clicks;Purchase\n"
    files = {
        "1.csv": header + "Test Campaign;1.08.2019;30;900;50;9\nTest Campaign;2.08.2019;25;800;70;4\n",
        "2.csv": header + "Control Campaign;1.08.2019;22;700;40;6\nControl Campaign;2.08.2019;18;\n",
    }
    assert asked(files) == ("visitors", ["Impressions", "Website Clicks"])
    assert totals(files, visitors="Website Clicks") == {
        "Control Campaign": (6, 40),
        "Test Campaign": (13, 120),
    }
    assert read(files, visitors="Website Clicks").skipped == {"cut short": 1}


def test_a_file_a_day(read):
    header = "date,arm,users,orders\n"
    files = {"1.csv": header + "2024-01-01,A,9,1\n2024-01-01,B,8,2\n", "2.csv": header + "2024-01-02,A,7,0\n"}
    assert read(files).visitors.tolist() == [[9, 8], [7, 0]]


def test_files_with_other_columns_are_refused(read):
    with pytest.raises(DataError, match="columns differ"):
        read({"a.csv": "users,orders\n9,1\n", "b.csv": "city,people\nLima,9\n"})


def test_a_sheet_an_arm(read, totals, workbook):
    data = workbook(
        {
            "Read me": [["Made up for a test"]],
            "Test": [["Impression", "Purchase"], [100.5, 2.25], [90, 1]],
            "Control": [[], [None, "Impression", "Purchase"], [None, 80.25, 3.5]],
            "Summary": [["Impression", "Purchase"], [270.75, 6.75]],
        }
    )
    assert totals(data) == {"Control": (3.5, 80.25), "Test": (3.25, 190.5)}
    assert ["Read me" in note or "Summary" in note for note in read(data).notes[:2]] == [True, True]


def test_sheets_that_each_hold_an_experiment_are_asked_about(read, asked, totals, workbook):
    data = workbook({"May": [HEADER, ["A", 30, 1], ["B", 20, 2]], "June": [HEADER, ["A", 9, 3], ["B", 40, 0]]})
    assert asked(data) == ("sheet", ["May", "June", ALL_SHEETS])
    assert totals(data, sheet="june") == {"A": (3, 9), "B": (0, 40)}
    assert totals(data, sheet=ALL_SHEETS) == {"A": (4, 39), "B": (2, 60)}
    with pytest.raises(DataError, match='"May", "June"'):
        read(data, sheet="July")


def test_a_merged_name_covers_its_rows(totals, workbook):
    rows = [["date", *HEADER], [date(2024, 1, 1), "A", 9, 1], [date(2024, 1, 2), None, 8, 2]]
    rows.append([date(2024, 1, 1), "B", 7, 3])
    data = workbook({"Sheet": rows}, lambda book: book["Sheet"].merge_cells("B2:B3"))
    assert totals(data) == {"A": (3, 17), "B": (3, 7)}


def test_five_thousand_arms(read):
    text = "arm,visitors,conversions\n" + "".join(f"arm {i},{100 + i},{i % 7}\n" for i in range(5000))
    assert read(text).visitors.tolist() == [list(range(100, 5100))]


@pytest.mark.parametrize(
    "limits", [Limits(file_bytes=50), Limits(unpacked_bytes=50), Limits(arms=2), Limits(arm_periods=5)]
)
def test_limits(read, limits):
    with pytest.raises(DataError, match="limit"):
        read("date,arm,converted\n2024-01-01,A,1\n2024-01-01,B,0\n2024-01-02,C,1\n2024-01-02,A,1\n", limits)


def test_small_files_that_unpack_to_huge_ones(read, workbook):
    rows = [HEADER, ["A", 10, 1], ["B", 10, 2]]
    padded = io.BytesIO(workbook({"Sheet": rows}))
    with zipfile.ZipFile(padded, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2_000_000))
    for data in (
        padded.getvalue(),
        workbook({"Sheet": rows}, lambda book: book["Sheet"].cell(1_000_000, 9000, "far")),
        workbook({"Sheet": rows + [["x" * 30_000, 1, 1]] * 50}),
        parquet({"arm": ["A"] * 200_000}),
        parquet({"arm": ["x" * 30_000] * 50}),
    ):
        assert len(data) < 100_000
        with pytest.raises(DataError, match="unpacks"):
            read(data, Limits(unpacked_bytes=1_000_000))


def test_a_damaged_parquet_footer_gives_a_result_or_a_message():
    """Arrow aborts the whole process if it is asked about some of these."""
    whole, refused = parquet({"arm": ["A", "B"], "converted": [0, 1]}), 0
    footer = int.from_bytes(whole[-8:-4], "little")
    for position in range(len(whole) - 8 - footer, len(whole)):
        damaged = bytearray(whole)
        damaged[position] ^= 0x1C
        try:
            read_files([("test.parquet", bytes(damaged))])
        except DataError:
            refused += 1
    assert refused > footer / 4
