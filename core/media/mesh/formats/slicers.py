"""Which volumes of a slicer's 3MF project are printed.

Modifiers, support blockers, support enforcers and negative parts are stored as meshes like any
other. Only the slicer's own settings tell them from the model.
"""

from xml.etree.ElementTree import Element

import numpy as np

from ....arrays import IntArray

# PrusaSlicer and SuperSlicer write the first; Bambu Studio and OrcaSlicer the second.
SETTINGS = ("/metadata/slic3r_pe_model.config", "/metadata/model_settings.config")
_PRINTED = {"ModelPart", "normal_part"}
_CURA_HELPERS = {"anti_overhang_mesh", "cutting_mesh", "infill_mesh", "support_mesh"}


def printed_faces(faces: IntArray, settings: Element) -> IntArray:
    """Return an object's faces, without the ranges that `settings` give to helper volumes."""
    kept = np.ones(len(faces), bool)
    for volume in settings.iterfind("*[@firstid]"):
        if not _is_printed(volume):
            kept[int(volume.attrib["firstid"]) : int(volume.attrib["lastid"]) + 1] = False
    return faces[kept]


def printed_components(components: list[Element], settings: Element) -> list[Element]:
    """Return an object's components, without those that `settings` name as helper parts."""
    parts = settings.findall("{*}part")
    # One mesh may serve as both a part and a modifier, and then only the order tells which.
    if [part.get("id") for part in parts] == [each.get("objectid") for each in components]:
        return [each for each, part in zip(components, parts) if _is_printed(part)]
    helpers = {part.get("id") for part in parts if not _is_printed(part)}
    helpers -= {part.get("id") for part in parts if _is_printed(part)}
    return [each for each in components if each.get("objectid") not in helpers]


def is_cura_helper(element: Element) -> bool:
    """Return whether the object's metadata marks it as one of Cura's helper meshes."""
    return any(
        entry.get("name", "").removeprefix("cura:") in _CURA_HELPERS
        and (entry.text or "").strip().lower() == "true"
        for entry in element.iterfind("{*}metadatagroup/{*}metadata")
    )


def _is_printed(volume: Element) -> bool:
    values = {entry.get("key"): entry.get("value") for entry in volume.iterfind("{*}metadata")}
    if role := volume.get("subtype") or values.get("volume_type"):
        return role in _PRINTED
    return values.get("modifier") != "1"
