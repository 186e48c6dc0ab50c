"""Models behind an address, against a mock on this computer."""

import pickle
import time
from collections import Counter

import numpy as np
import pytest
from media_samples import write_texts
from mock_service import serving, vector
from samples import ok

from shapescope.core import api
from shapescope.core.arrays import unit_rows
from shapescope.core.errors import ServiceError
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.pretrained import consent
from shapescope.core.media.registry import TEXT
from shapescope.core.media.text.pretrained.probe import PROBE_TEXT
from shapescope.core.media.text.pretrained.service import Service, service_of

KEY = "sk-made-up-0123456789"


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setenv("OWN_KEY", KEY)
    with serving() as mock:
        api.allow_service(mock.address, key_variable="OWN_KEY")
        yield mock


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def test_a_name_holds_the_model_the_address_and_a_limit():
    found = service_of("service:@cf/bge:v1@HTTPS://Host.invalid:443/v1/embeddings#512@900")
    assert found == Service("@cf/bge:v1", "https://host.invalid/v1", 512)


@pytest.mark.parametrize("address", ["http://me:secret@localhost/v1", "http://localhost/?k=secret"])
def test_an_address_with_credentials_is_refused_and_not_repeated(address):
    with pytest.raises(ServiceError) as caught:
        service_of(f"service:model@{address}")
    assert "secret" not in str(caught.value)


def test_a_key_is_bound_neither_to_a_clear_remote_address_nor_by_its_value(mock):
    with pytest.raises(ServiceError, match="https"):
        api.allow_service("http://host.invalid/v1", key_variable="OWN_KEY")
    with pytest.raises(ServiceError) as caught:
        api.allow_service(mock.address, key_variable=KEY)
    assert KEY not in str(caught.value)
    assert consent.allowed_services() == {mock.address: "OWN_KEY"}


def test_consent_and_key_hold_for_one_address(mock):
    with serving() as other:
        with pytest.raises(ServiceError, match="not been allowed"):
            find_extractor(TEXT, other.name)
        assert other.requests == []
        ok("services", "--allow", other.address)
        find_extractor(TEXT, other.name).describe(["keel"])
        assert set(other.requests) == {("/v1/embeddings", None)}
    find_extractor(TEXT, mock.name).describe(["keel"])
    assert set(mock.requests) == {("/v1/embeddings", f"Bearer {KEY}")}


def test_an_extractor_carries_neither_consent_nor_key_to_a_worker(mock):
    sent = pickle.dumps(find_extractor(TEXT, mock.name))
    ok("services", "--withdraw", mock.address)
    mock.requests.clear()
    with pytest.raises(ServiceError, match="not been allowed"):
        pickle.loads(sent).describe(["keel"])
    assert mock.requests == [] and KEY.encode() not in sent


def test_vectors_keep_their_order_through_retries_and_smaller_batches(mock, waits):
    extractor = find_extractor(TEXT, mock.name)
    faults = [(503, {}), (429, {"Retry-After": 7})]
    mock.fault = lambda texts: faults.pop() if faults else len(texts) > 10 and (413, {})
    mock.paid.clear()
    texts = [f"text {number} of {number % 7}" for number in range(70)]
    assert extractor.describe(texts) == pytest.approx(unit_rows(np.array([*map(vector, texts)])))
    assert [text for text in mock.paid if text != PROBE_TEXT] == texts and waits[0] == 7


@pytest.mark.parametrize("status", [307, 400, 401, 404, 500])
def test_a_failure_names_its_status_without_the_key_and_leads_nowhere_else(mock, waits, status):
    extractor = find_extractor(TEXT, mock.name)
    mock.fault = lambda texts: (status, {"Location": f"{mock.address}/elsewhere"})
    with pytest.raises(ServiceError, match=f"answered {status}") as caught:
        extractor.describe(["keel"])
    assert KEY not in str(caught.value)
    assert {path for path, _ in mock.requests} == {"/v1/embeddings"}


@pytest.mark.slow
def test_a_failed_build_resumes_without_paying_twice(mock, tmp_path):
    folder = write_texts(tmp_path / "texts", each=50)
    settings = {"descriptors": mock.name, "cache": tmp_path / "cache", "jobs": 2}
    find_extractor(TEXT, mock.name)
    answers = [(402, {}), None]
    mock.fault = lambda texts: answers.pop() if answers else None
    with pytest.raises(ServiceError, match="402"):
        api.build(api.Study(), folder, **settings)
    assert len(mock.paid) >= 64
    api.build(api.Study(), folder, **settings)
    paid = Counter(mock.paid)
    assert {paid[path.read_text()] for path in folder.rglob("*.txt")} == {1}


@pytest.mark.slow
def test_a_study_of_someone_else_sends_nothing(mock, tmp_path, private_home):
    folder = write_texts(tmp_path / "texts")
    study = api.build(api.Study(), folder, descriptors=["bm25", mock.name]).study
    api.save_study(study, tmp_path / "s")
    for path in [*tmp_path.rglob("*"), *private_home.rglob("*")]:
        assert path.is_dir() or KEY.encode() not in path.read_bytes()
    api.withdraw_service(mock.address)
    mock.requests.clear()
    study = api.open_study(tmp_path / "s")
    with pytest.raises(api.ShapescopeError, match="not been allowed"):
        api.query(study, text="keel and oven", space=mock.name)
    assert api.query(study, text="keel and oven", space="fused")
    assert api.query(study, text="keel and oven", space="bm25")
    api.write_report(study, tmp_path / "report.html")
    (folder / "new.txt").write_text("A new text about a keel.")
    assert any("not been allowed" in note for note in api.build(study, folder).notes)
    assert mock.requests == []


def test_a_service_that_takes_one_text_at_a_time_is_served(mock):
    mock.fault = lambda texts: len(texts) > 1 and (400, {})
    found = find_extractor(TEXT, mock.name).describe(["keel", "oven"])
    assert found == pytest.approx(np.array([vector("keel"), vector("oven")]))


@pytest.mark.parametrize("status", [400, 403, 413, 422, 500, None])
def test_a_refused_text_is_skipped_and_named_and_no_other_is_paid_twice(
    mock, waits, status, tmp_path
):
    folder = write_texts(tmp_path / "texts", each=4)
    good = [path.read_text() for path in folder.rglob("*.txt")]
    (folder / "short.txt").write_text("A forbidden text.")
    (folder / "long.txt").write_text("A keel and a mast. " * 100 + "It is forbidden.")
    if status:
        mock.fault = lambda texts: any("forbidden" in text for text in texts) and (status, {})
    else:
        mock.model = lambda text: [None] * 16 if "forbidden" in text else vector(text)
    study, notes = api.build(api.Study(), folder, descriptors=mock.name)
    skipped = [note for note in notes if note.startswith("Skipped")]
    assert [note.split(":")[0] for note in skipped] == ["Skipped long.txt", "Skipped short.txt"]
    assert all(str(status or "no usable vector") in note and KEY not in note for note in skipped)
    assert len(study.space(mock.name).rows) == len(good) and not waits
    if status:
        assert {mock.paid.count(text) for text in good} == {1}
    mock.fault, mock.model = lambda texts: None, vector
    assert len(api.build(study, folder).study.space(mock.name).rows) == len(good) + 2


def test_a_passing_failure_of_the_server_is_blamed_on_no_text(mock, waits):
    extractor = find_extractor(TEXT, mock.name)
    faults = [(500, {})] * 4
    mock.fault = lambda texts: faults and faults.pop()
    assert extractor.describe(["keel"])[0] == pytest.approx(vector("keel"))
