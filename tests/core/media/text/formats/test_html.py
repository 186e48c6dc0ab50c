import codecs

import pytest
from document_samples import save

from shapescope.core.media.medium import EncodedFile
from shapescope.core.media.text.reading import read_text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<title>Pumps</title><style>p {}</style><header><a>Shop</a></header><nav>Home</nav>"
            "<p>A <b>se</b>al &amp;\n a val&shy;ve<!-- no --><script>x()</script><p hidden>no"
            "<p style='DISPLAY: none'>no<p>B<br>C<aside>Offers</aside><footer>Imprint</footer>",
            "Pumps\n\nA seal & a valve\n\nB\nC",
        ),
        (
            "<div>Menu</div><main><header><a>Title</a></header>Body<footer>Notes</footer></main>",
            "Title\n\nBody\n\nNotes",
        ),
        ("<title>T</title><header><h1>T</h1>Abstract</header>Body", "T\n\nAbstract\n\nBody"),
        ("A claim<sup><a href='#note'>1</a></sup> of 2 m<sup>2</sup>", "A claim of 2 m2"),
        ("<table><tr><th>a<td>b<tr><td>c<td>d</table>", "a\tb\n\nc\td"),
        ("<pre>if a:\n  <i>b</i><br>c</pre>", "if a:\n  b\nc"),
        ('<html><head><title/><script src="a.js"/></head><body><p>XHTML</p>', "XHTML"),
        ("<div aria-hidden=true><article>Behind a dialog</article></div>", "Behind a dialog"),
        pytest.param("<font>" * 3000 + "Deep", "Deep", id="unclosed"),
    ],
)
def test_a_page_is_what_its_reader_sees(tmp_path, page, text):
    assert read_text(save(tmp_path / "a.HTM", page)).text == text


@pytest.mark.parametrize(
    ("start", "text", "encoding"),
    [
        ("<meta charset=iso-8859-5>", "Да", "iso-8859-5"),
        ('<meta http-equiv=Content-Type content="text/html; charset=latin1">', "“€”", "cp1252"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "日本①", "cp932"),
        ("<meta charset=iso-8859-1>", "Größe", "utf-8"),
        ("<meta charset=utf-8>", "Größe", "utf-16"),
        ("<meta charset=nonsense>", "Größe", "utf-8"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_has(tmp_path, start, text, encoding):
    path = save(tmp_path / "a.html", codecs.encode(f"{start}<p>{text}", encoding))
    assert read_text(path).text == text
    assert read_text(EncodedFile(path, "cp1250")).text == text


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        ("#x { visibility: hidden }", False),
        ("h1, div > P.a { color: red; DISPLAY : none !important }", False),
        ("[data-k='a,b'] { display: none }", False),
        ("/* } */ @import 'a.css'; .a::after { content: '}' } .a { display: none }", False),
        ("@media screen and (min-width: 40em) { .a { display: none } }", False),
        ("@layer base { div { & .a { display: none } } }", False),
        (".a:-unknown(3) { display: block } .a { display: none }", False),
        (".a.b { display: none } .a { display: block }", False),
        (".a { display: none !important } #x { display: block }", False),
        (".a:not(.open) { display: none } .a:hover { display: block }", False),
        (r".md\:off { display: none }", False),
        (".a { display: none } .a.b { display: block }", True),
        (".a { display: none } @media (min-width: 768px) { .a { display: flex } }", True),
        ("@media print { .a { display: none } }", True),
        ("@media (max-width: 600px) { .a { display: none } }", True),
        ("/* .a { display: none } */ .a::before { display: none }", True),
        ("@keyframes p { to { display: none } } body { display: none }", True),
    ],
)
def test_a_style_sheet_hides_what_a_browser_would(tmp_path, sheet, is_shown):
    page = f"<style>{sheet}</style>Open<div><p id=x class='a b md:off' data-k=a,b>Secret</div>"
    text = read_text(save(tmp_path / "a.html", page)).text
    assert text == ("Open\n\nSecret" if is_shown else "Open")


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("10<sup>6</sup> and 101<sub>2</sub>, 1<sup>st</sup>", "10^6 and 101_2, 1st"),
        ("It is <s>not </s>safe<del> at all</del>", "It is ~~not~~ safe"),
        ("1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", "1 1/2 cups"),
        ("<pre>a <span hidden>secret</span>b</pre>", "a b"),
        ("<div hidden><main>Secret</main></div>Open", "Open"),
        (
            "Name<input value=Ada><input type=password value=x><input type=hidden value=y>"
            "<select><option>Red<option selected>Blue</select><textarea>Late</textarea>",
            "Name Ada Blue Late",
        ),
        ("<div aria-hidden=true>Page</div><dialog open>We use cookies</dialog>", "Page"),
        ("<a aria-expanded=false aria-controls=p>More</a><p id=p hidden>Inside", "More\n\nInside"),
    ],
)
def test_a_page_keeps_its_meaning(tmp_path, page, text):
    assert read_text(save(tmp_path / "a.html", page)).text == text
