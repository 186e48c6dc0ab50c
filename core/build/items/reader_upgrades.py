"""Knowing an item again when a newer reader finds other content in its unchanged file."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...media.medium import same_as_read
from ...model.study import Study
from .sources import Items


def with_new_readings(study: Study, items: Items, digests: Mapping[str, str]) -> Study:
    """Return the study with the new `digests` of the files that an older reader had read.

    Such an item has not changed, so it keeps the user's work, even if it was renamed as well.
    """
    old = study.collection
    medium = items.medium
    outdated = {
        name: file
        for name, file in old.files.items()
        if file.stamp and not medium.has_current_reader(file.stamp, Path(name))
    }
    if not outdated or items.table:
        return study
    times = {name: medium.stamp(items.path / name).split()[:2] for name in digests}
    new_by_size = defaultdict(list)
    for name in digests.keys() - old.files.keys():
        new_by_size[tuple(times[name][:1])].append(name)
    files = dict(old.files)
    for name, file in outdated.items():
        size, modified = file.stamp.split()[:2]
        found = {
            digests[each]
            for each in ([name] if name in digests else new_by_size[size,])
            if digests[each]
            and (times[each] == [size, modified] or same_as_read(digests[each], file.digest))
        }
        if len(found) == 1:
            files[name] = file._replace(digest=found.pop())
    return replace(study, collection=replace(old, files=files))
