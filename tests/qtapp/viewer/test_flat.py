import numpy as np
import pytest
from driving import pixels

from shapescope.core.present.scenes.viewer_items import ViewerItem
from shapescope.qtapp.viewer.flat import Pane


@pytest.mark.parametrize("caption", ["", "A caption"])
def test_a_photo_keeps_its_proportions(qapp, caption):
    pane = Pane()
    pane.resize(400, 150)
    pane.show()
    pane.show_item(ViewerItem(caption, rgba=np.full((60, 30, 4), [0, 255, 0, 255], np.uint8)))
    is_green = (pixels(pane).reshape(pane.height(), pane.width(), 3) == [0, 255, 0]).all(axis=-1)
    assert is_green.any(axis=1).sum() / is_green.any(axis=0).sum() == pytest.approx(2, abs=0.1)
