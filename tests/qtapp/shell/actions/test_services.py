"""Consent to a service, and the suggestion of a multilingual network, in the window."""

from driving import accept, click, dialog, drop, menu, settle, until
from media_samples import write_texts
from mock_service import serving

from shapescope.core.media.pretrained import networks
from shapescope.core.media.pretrained.consent import allow_service, allowed_services
from shapescope.core.media.pretrained.devices import chosen_device, use_device
from shapescope.qtapp.shell.actions.building import restore_device


def open_descriptors(window, folder):
    drop(window, folder)
    until(lambda: window.bench.study.spaces)
    settle(window)
    menu(window, "Descriptors and Networks…")
    settle(window)


def test_a_service_is_used_once_it_is_allowed_and_can_be_withdrawn(window, tmp_path):
    open_descriptors(window, write_texts(tmp_path / "texts"))
    assert not dialog(window).advice.isVisible()
    with serving() as mock:
        dialog(window).service.setText(f"model@{mock.address}")
        click(dialog(window).go)
        settle(window)
        accept(window)  # closing the question is no consent
        assert mock.requests == [] and allowed_services() == {}
        menu(window, "Descriptors and Networks…")
        dialog(window).service.setText(f"model@{mock.address}")
        click(dialog(window).go)
        settle(window)
        click(dialog(window).allow)
        until(lambda: f"service:model@{mock.address}" in window.bench.study.names)
    menu(window, "Embedding Services…")
    settle(window)
    dialog(window).list.topLevelItem(0).setSelected(True)
    click(dialog(window).withdraw)
    settle(window)
    assert allowed_services() == {}


def test_german_texts_get_a_suggestion(window, tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "can_run_networks", lambda: True)
    monkeypatch.setattr(networks, "needs_download", lambda model: True)
    (tmp_path / "texts").mkdir()
    for number in range(6):
        (tmp_path / f"texts/{number}.txt").write_text(f"Der Zug {number} ist nicht auf dem Gleis.")
    open_descriptors(window, tmp_path / "texts")
    assert "multilingual" in dialog(window).advice.text()


def test_the_device_is_chosen_in_the_build_settings_and_remembered(window, monkeypatch):
    monkeypatch.delenv("SHAPESCOPE_DEVICE", raising=False)
    menu(window, "Build Settings…")
    dialog(window).device.setCurrentText("cpu")
    click(dialog(window).go)
    assert chosen_device() == "cpu"
    for given, used in [(None, "cpu"), ("cuda:1", "cuda:1")]:
        use_device(given)
        restore_device(window.bench.settings)
        assert chosen_device() == used


def test_a_model_that_the_study_has_can_be_given_prompts(window, tmp_path):
    with serving() as mock:
        allow_service(mock.address)
        open_descriptors(window, write_texts(tmp_path / "texts"))
        dialog(window).service.setText(mock.name)
        click(dialog(window).go)
        until(lambda: mock.name in window.bench.study.names)
        settle(window)
        menu(window, "Descriptors and Networks…")
        dialog(window).service.setText(mock.name)
        assert not dialog(window).go.isEnabled()
        click(dialog(window).sets_prompts)
        dialog(window).query_prompt.setText(r"Find it\nQuery: ")
        click(dialog(window).go)
        until(lambda: window.bench.study.space(mock.name).recipe.prompts)
        settle(window)
    assert window.bench.study.space(mock.name).recipe.prompts.query == "Find it\nQuery: "
