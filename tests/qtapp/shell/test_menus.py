from driving import CTRL, KEY, drop, press, settle
from samples import clusters, study_of

from shapescope.core import api


def test_undo_says_what_it_took_back_and_what_comes_next(window, tmp_path):
    api.save_study(study_of({"a": clusters(24)[0], "b": clusters(24, seed=1)[0]}), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    window.bench.history.apply("Removing", window.bench.study.without("b"))
    press(window, KEY.Key_F5)
    settle(window)
    press(window, KEY.Key_G)
    assert window.bench.selection.query.good
    press(window, KEY.Key_Z, CTRL)
    assert not window.bench.selection.query.good
    assert window.job_bar.note.text().startswith("Undone: Marking")
    assert window.menus.named["Undo"].text() == "&Undo Removing"
