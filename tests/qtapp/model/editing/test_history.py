import pytest
from driving import CTRL, KEY, click, pick_space, press, settle


@pytest.mark.slow
def test_undo_takes_back_the_last_thing_and_says_what(opened):
    click(opened.tabs["learn"])
    pick_space(opened, "sprh")
    click(opened.learn.learn)
    settle(opened)
    press(opened, KEY.Key_F5)
    settle(opened)
    press(opened, KEY.Key_G)
    settle(opened)
    assert opened.bench.selection.query.good
    press(opened, KEY.Key_Z, CTRL)
    assert not opened.bench.selection.query.good and not opened.bench.study.judgements
    assert "sprh-learned" in opened.bench.study.names
    assert opened.job_bar.note.text().startswith("Undone: Marking")
    assert opened.menus.named["Undo"].text() == "&Undo Learning"
