import pytest

from shapescope.core.build.extraction.languages import is_foreign


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("The café in Zürich is one of the oldest, and it was die-hard about that.", False),
        ("steel bracket M8 zinc plated", False),
        ("def load(path): return json.loads(path.read_text())", False),
        ("", False),
        ("Die Verteidigung gab nur wenige Punkte ab und war damit in der Liga vorn.", True),
        ("La defensa de los Panthers cedió solo 308 puntos y fue la sexta de la liga.", True),
        ("Puolustus päästi vain vähän pisteitä ja sijoittui kuudenneksi.", True),
        ("黑豹队的防守只丢了很少的分", True),
    ],
)
def test_only_another_language_is_foreign(text, foreign):
    assert is_foreign([text]) == foreign
