"""The page in Chromium, with real clicks."""

import base64
import io

import numpy as np
import pytest
from browser import Reader, chromium
from media_samples import sentence, text_rows, write_rows, write_sounds
from pages import Page
from PIL import Image
from samples import clusters, study_of
from selenium.webdriver import Keys

from shapescope.core import api
from shapescope.core.present.captions import short_tally
from shapescope.core.present.report import contents
from shapescope.core.present.scenes.previews import face
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.item import ItemQuery

pytestmark = pytest.mark.slow
MARKUP = """</script><!--<img src=x onerror=alert(1)>"'&amp{{7*7}}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as made:
        yield made


@pytest.fixture
def reader(browser):
    """The log would tell of a script's error, and of any attempt to fetch something."""
    yield Reader(browser)
    assert not browser.get_log("browser")


@pytest.fixture(scope="module")
def page(built, tmp_path_factory):
    study = api.bookmark(built, view="all-maps", caption="All the maps")
    study = api.bookmark(study, "mug-01", spaces=["d2", "fused"], caption="A duel")
    study = api.bookmark(study, "mug-01", view="side-by-side", spaces=["ray", "d2"], caption="Why")
    study = api.bookmark(study, view="ranking", caption="The verdict")
    return Page(study, tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="module")
def maps(page):
    return api.compare(page.study, settings=api.MapSettings(seeds=1)).maps


def nearest(study, name, space, top=6, **options):
    hits = api.query(study, name, space=space, top=top, **options)
    return [study.collection.name_of(item) for item, _ in hits]


def test_every_stored_result_is_the_one_that_the_window_gets(page):
    study, signs = page.study, {"hit": "h", "miss": "m", "": "-"}
    assert {space["name"] for space in page.data["spaces"]} == set(study.names)
    for space in page.data["spaces"]:
        for row, item in enumerate(study.collection.ids):
            found = answer(study, ItemQuery(item), study.space(space["name"]), 100)
            grades = "".join(signs[found.grade(place)] for place in range(6))
            grading, *rows = space["results"][str(row)]
            assert rows == found.rows[:6].tolist()
            assert page.data["gradings"][grading] == [grades, short_tally(found, 6)]


def test_a_click_on_any_item_shows_its_results_in_each_space(reader, page):
    reader.open(page.path)
    for where in ("#answer .results", "#results", "#listed"):
        card = reader.one(f"{where} .card:nth-child(3)")
        name = card.find_element("css selector", "b").get_property("textContent")
        card.click()
        assert reader.values("#viewer b") == [name]
        for space in page.study.names:
            assert reader.results(space) == nearest(page.study, name, space)
    reader.one("#results .card").send_keys(Keys.ENTER)
    assert reader.values("#viewer b") != [name]


def lit_cells(reader, trained, space, kind):
    """The cells with such a mark, on each of the space's maps that is in view."""
    script = "return [...arguments[0].querySelectorAll(arguments[1])].map(c => c.getBBox())"
    found = []
    for each in reader.shown(f'#atlas [data-space="{space}"] .map'):
        boxes = reader.browser.execute_script(script, each, kind)
        middles = [(b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes]
        positions = trained.som.grid.positions
        found.append({int(np.linalg.norm(positions - m, axis=1).argmin()) for m in middles})
    return found


def point_at(reader, trained, space, cell):
    (shown,) = reader.shown(f'#atlas [data-space="{space}"] [data-kind="Where it works"] .map')
    reader.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", shown)
    grid = trained.som.grid
    offset = grid.positions[cell] - grid.positions.mean(axis=0)
    x, y = offset * shown.size["width"] / grid.columns
    return reader.mouse().move_to_element_with_offset(shown, round(x), round(y))


@pytest.mark.parametrize(("layout", "count"), [("side", 3), ("wall", 5)])
def test_a_cell_lights_its_items_on_every_map(reader, page, maps, layout, count):
    reader.open(page.path)
    reader.one(f'[data-layout="{layout}"]').click()
    names = [each.get_attribute("data-space") for each in reader.shown("#atlas article")]
    assert len(names) == count
    first = maps[names[0]]
    clicked, pointed = np.argsort(-first.som.hits)[:2]

    def assert_lit(cell):
        rows = first.rows[first.som.cells == cell]
        for name in names:
            lit = lit_cells(reader, maps[name], name, ".dot")
            assert lit and all(each == set(maps[name].cells_of(rows).tolist()) for each in lit)
        return rows

    point_at(reader, first, names[0], clicked).click().perform()
    rows = assert_lit(clicked)
    assert reader.values("#listed b") == [page.study.collection.name(row) for row in rows]
    for name in names:
        ringed = lit_cells(reader, maps[name], name, ".ring:not(.pointer)")[0]
        assert ringed == set(maps[name].cells_of(rows[:1]).tolist())
    point_at(reader, first, names[0], pointed).perform()
    assert_lit(pointed)
    reader.mouse().move_to_element(reader.one("#find")).perform()
    assert_lit(clicked)


def test_a_click_on_the_wall_brings_a_space_side_by_side(reader, page):
    reader.open(page.path)
    name = reader.all("#atlas article:not(.chosen)")[0].get_attribute("data-space")
    reader.one('[data-layout="wall"]').click()
    reader.one(f'#atlas [data-space="{name}"] h4').click()
    assert len(reader.shown("#atlas article")) == 3
    assert reader.shown(f'#atlas .side [data-space="{name}"]')
    assert reader.values("#results h4 span")[2] == f"Nearest in {name}"


def test_a_mesh_turns_by_dragging_and_turns_back_by_the_keys(reader, page):
    reader.open(page.path)
    reader.pick("mug-01")
    canvas = reader.one("#viewer canvas")

    def picture():
        return reader.browser.execute_script("return arguments[0].toDataURL()", canvas)

    before = picture()
    reader.mouse().drag_and_drop_by_offset(canvas, 50, 0).perform()
    assert picture() != before and reader.values("#viewer b") == ["mug-01"]
    canvas.send_keys(Keys.LEFT, Keys.LEFT)
    assert picture() == before


def test_the_mesh_in_the_viewer_has_the_outline_of_the_engines_picture(reader, page):
    reader.open(page.path)
    reader.pick("chair-01")
    uri = reader.browser.execute_script(
        "return arguments[0].toDataURL()", reader.one("#viewer canvas")
    )
    drawn = np.array(Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2]))))[..., 3] > 250
    row = page.study.collection.row("chair-01")
    expected = face(page.study, row, len(drawn))[..., 3] > 250
    assert (drawn & expected).sum() / (drawn | expected).sum() > 0.85


def test_a_click_plays_a_sound(reader, tmp_path):
    study = api.build(api.Study(), write_sounds(tmp_path / "s"), descriptors=["mfcc"]).study
    reader.open(Page(study, tmp_path, sections=["items", "media"]).path)
    assert reader.values("audio", "paused") == [True]
    reader.pick("rising-2")
    reader.until(lambda: reader.values("audio", "currentTime")[0] > 0)
    assert 0.5 < reader.values("audio", "duration")[0] < 1.1


def test_a_question_shows_the_passage_that_answers_it(reader, tmp_path):
    filler = " ".join(sentence("cooking", seed) for seed in range(120))
    rows = [[f"d{n}", f"{filler} The keeper of lighthouse{n} rows home."] for n in range(12)]
    table = write_rows(tmp_path / "t.csv", rows, ("id", "text"))
    study = api.build(api.Study(), table, descriptors=["bm25"]).study
    asked = {f"q{n}": f"Who keeps lighthouse{n}?" for n in range(12)}
    answers = {f"q{n}": [f"d{n}"] for n in range(12)}
    study = api.queries(study, asked, answers=answers, name="q").study
    reader.open(Page(study, tmp_path, sections=["items"]).path)
    question = reader.one("#questions details:nth-of-type(5) summary")
    assert question.text == asked["q4"]
    question.click()
    assert len(reader.all("#questions [open]")) == 1
    right = reader.one("#questions [open] .card.hit")
    assert "keeper of lighthouse4" in right.text
    right.click()
    assert reader.values("#viewer b") == ["d4"]


def test_the_talk_plays_by_buttons_and_keys(reader, page):
    def caption():
        (shown,) = reader.shown(".caption")
        return shown.text

    reader.open(page.path)
    reader.one('nav [href="#talk"]').click()
    assert caption() == "All the maps" and len(reader.shown(".slide .map")) == 5
    reader.one("#next").click()
    assert caption() == "A duel" and reader.shown(".slide canvas")
    duel = [*nearest(page.study, "mug-01", "d2", 8), *nearest(page.study, "mug-01", "fused", 8)]
    assert reader.values(".slide.current .cards b") == duel
    reader.mouse().send_keys(Keys.RIGHT).perform()
    assert reader.values(".slide.current article h4 span") == ["ray", "d2"]
    reader.mouse().send_keys(Keys.RIGHT, Keys.RIGHT).perform()
    assert caption() == "The verdict" and reader.values("#step") == ["Step 4 of 4"]
    reader.one("#back").click()
    assert caption() == "Why"


def test_markup_in_names_labels_texts_and_captions_stays_text(reader, tmp_path):
    rows = [[each + MARKUP for each in row] for row in text_rows()]
    table = write_rows(tmp_path / "t.csv", rows)
    study = api.build(api.Study(), table, descriptors=["words", "lsa"]).study
    name, label, text = rows[0]
    study = api.bookmark(study, name, caption=MARKUP)
    study = api.rename(study, "words", space := '<img src=x>"')
    reader.open(Page(study, tmp_path, title=MARKUP).path)
    reader.pick(study.collection.name(0))
    assert reader.values("#viewer p") == [text] and label in reader.values("#viewer small")[0]
    assert f"Nearest in {space}" in reader.values("#results h4 span")
    assert reader.values(".caption") == [MARKUP] and reader.browser.title == MARKUP
    reader.one("#atlas .chosen .map").click()
    assert len(reader.all("script")) == 2 and not reader.all('img[src="x"]')


def test_a_sample_says_so_and_tells_which_items_have_no_results(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_MOST_PICTURES", 100)
    study = study_of({"a": clusters(300)[0]})
    page = Page(study, tmp_path, sections=["items", "maps"])
    reader.open(page.path)
    assert "of the 300 items" in reader.one(".note").text and reader.results("a")
    result = min(set(range(len(page.data["items"]))) - set(page.data["queries"]))
    reader.pick(page.data["items"][result]["name"])
    assert "outside the page's sample" in reader.one("#results").text


def test_in_print_all_steps_show_and_no_control_does(reader, page):
    reader.open(page.path)
    reader.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    captions, controls = reader.shown(".caption"), reader.shown("button, input, nav, canvas")
    reader.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert len(captions) == 4 and not controls


@pytest.mark.parametrize("scripts", [True, False])
def test_on_a_phone_it_reads_as_a_report_even_without_scripts(page, scripts):
    with chromium(390, 800, scripts=scripts) as phone:
        reader = Reader(phone)
        reader.open(page.path)
        assert "the best single space" in reader.one(".verdict").text
        assert len(reader.shown("#atlas article")) == 3 and reader.shown("#answer .card img")
        assert len(reader.shown(".caption")) == (1 if scripts else 4)
        assert bool(reader.shown("button, input")) == scripts
        reader.until(lambda: len(reader.all("#results .strip")) == (5 if scripts else 0))
        assert reader.values("html", "scrollWidth")[0] <= 390
