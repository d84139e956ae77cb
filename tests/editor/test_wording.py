import pytest

from weldline.editor.wording import counted, format_number, parse_number, rough_number
from weldline.model import WeldlineError


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        (" 1.5 ", "", 1.5),
        ("1,5", "", 1.5),
        ("−2e-3", "", -0.002),
        ("30000/1001", "", 30000 / 1001),
        ("720°", "°", 720),
        ("2 m/s", " m/s", 2),
        ("2s", " s", 2),
    ],
)
def test_numbers_as_people_type_them(text, unit, value):
    assert parse_number(text, unit) == value


@pytest.mark.parametrize(
    "text", ["", "two", "1.2.3", "1,000.5", "1/0", "nan", "inf", "1e40", "2 mm"]
)
def test_what_is_no_number_is_quoted(text):
    with pytest.raises(WeldlineError, match=f"'{text}' is not a"):
        parse_number(text, " m")


@pytest.mark.parametrize(
    ("value", "text"),
    [(1, "1.000"), (-1e-12, "0.000"), (1.2e-5, "1.2e-05"), (5e6, "5000000.000"), (3e12, "3e+12")],
)
def test_numbers_as_people_read_them(value, text):
    assert format_number(value) == text


def test_rough_numbers():
    assert list(map(rough_number, (-0.0, 1.2345, 999.6, 54321.9))) == [
        "0",
        "1.23",
        "1,000",
        "54,322",
    ]


def test_counting():
    assert [counted(count, "key") for count in (0, 1, 2000)] == ["0 keys", "1 key", "2,000 keys"]
