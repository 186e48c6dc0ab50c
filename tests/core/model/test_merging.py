"""Which edits can take over what the user judged while they ran."""

from media_samples import text_rows, write_rows

from shapescope.core import api
from shapescope.core.model.merging import keeps_items


def test_an_update_keeps_the_items_only_if_each_row_number_means_the_same_text(tmp_path):
    def built(study, rows):
        table = write_rows(tmp_path / "t.csv", rows, ["text"])
        return api.build(study, table, descriptors=["words"]).study

    rows = [[text] for *_, text in text_rows()]
    base = built(api.Study(), rows[:10])
    assert keeps_items(built(base, rows[:12]), base)
    assert not keeps_items(built(base, rows[1:11]), base)
