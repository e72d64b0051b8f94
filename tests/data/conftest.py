import io

import openpyxl
import pytest

from bandit_core.data import AmbiguousData, Options, read_files, summarise


@pytest.fixture(scope="session")
def read():
    """Read text, bytes, or a dict of them by file name."""

    def read(files, limits=None, **options):
        named = files if isinstance(files, dict) else {"test.csv": files}
        pairs = [(name, data.encode() if isinstance(data, str) else data) for name, data in named.items()]
        return summarise(read_files(pairs, limits), Options(**options))

    return read


@pytest.fixture(scope="session")
def totals(read):
    """Each arm's (total, visitors)."""

    def totals(files, **options):
        result = read(files, **options)
        pairs = zip(result.total.sum(axis=0).tolist(), result.visitors.sum(axis=0).tolist(), strict=True)
        return dict(zip(result.arms, pairs, strict=True))

    return totals


@pytest.fixture(scope="session")
def asked(read):
    """The setting that reading asks about, and the values offered."""

    def asked(files, **options):
        with pytest.raises(AmbiguousData) as caught:
            read(files, **options)
        question = caught.value.question
        return question.setting, [choice.value for choice in question.choices]

    return asked


@pytest.fixture(scope="session")
def workbook():
    def workbook(sheets, edit=lambda book: None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        file = io.BytesIO()
        book.save(file)
        return file.getvalue()

    return workbook
