from driving import CTRL, KEY, menu, press, settle, show_chart
from pyqtgraph import AxisItem
from PySide6.QtCore import Qt


def test_charts_get_their_small_type_back_after_presenting(opened):
    bars = show_chart(opened, "First tier").ranking.bars

    def sizes():
        items = bars.plot.scene().items()
        return {i.style["tickFont"].pixelSize() for i in items if isinstance(i, AxisItem)}

    before = sizes()
    for key, modifier in ((KEY.Key_F5, None), (KEY.Key_Escape, None), (KEY.Key_1, CTRL)):
        press(opened, key, modifier or Qt.KeyboardModifier.NoModifier)
        settle(opened)
    assert sizes() == before == {11}


def test_axes_keep_their_true_numbers_when_a_chart_is_redrawn(opened):
    dots = show_chart(opened, "First tier").ranking.dots
    for name in ("Dark", "Light"):
        menu(opened, name)
        settle(opened)
    axes = [item for item in dots.plot.scene().items() if isinstance(item, AxisItem)]
    assert [axis.scale * axis.autoSIPrefixScale for axis in axes] == [1, 1]
