"""The content-addressed arrays of a study folder."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from ..arrays import SPILL_VALUES, mapping_of
from ..errors import StudyError
from ..files import PARTIAL, replacing
from ..parallel import spread
from ..progress import SILENT, Progress

_NAME = re.compile(r"[0-9a-f]{32}\.npy")
_unchecked: WeakValueDictionary[int, np.memmap] = WeakValueDictionary()


def _name(array: np.ndarray) -> str:
    digest = hashlib.sha256(f"{array.dtype.str} {array.shape}".encode())
    digest.update(array.reshape(-1).data)
    return f"{digest.hexdigest()[:32]}.npy"


def is_whole(array: np.ndarray) -> bool:
    """Return whether an array has the hash in its file's name, if that check was deferred."""
    mapping = _unchecked.get(id(mapping_of(array)))
    return mapping is None or _name(array) == Path(mapping.filename or "").name


class ArrayStore:
    """A file is named by a hash of its array, so damage shows and nothing is written twice."""

    def __init__(
        self, folder: Path, progress: Progress = SILENT, *, deferring: bool = False
    ) -> None:
        """With `deferring`, large matrices are not verified until their user calls `is_whole`."""
        self.folder, self._progress, self._deferring = folder, progress, deferring
        self._unwritten: dict[str, np.ndarray] = {}

    def read(self, name: str, *, deferrable: bool = False) -> np.ndarray:
        self._progress.check()
        if not _NAME.fullmatch(name):
            raise StudyError(f"{name!r} is not the name of an array")
        try:
            # Mapping first means that a header cannot claim more memory than the file has bytes.
            mapped = np.lib.format.open_memmap(self.folder / name, "r")
        except FileNotFoundError as error:
            raise StudyError(f"arrays/{name} is missing") from error
        except Exception as error:  # NumPy's header parser raises many kinds
            raise StudyError(f"arrays/{name} is damaged") from error
        deferred = deferrable and self._deferring and mapped.size > SPILL_VALUES
        usable = mapped.dtype.kind in "fiu" and mapped.flags.c_contiguous
        if not usable or not (deferred or _name(mapped) == name):
            del mapped  # or whoever keeps the error would keep the file mapped
            raise StudyError(f"arrays/{name} is damaged")
        if deferred:
            _unchecked[id(mapped)] = mapped
        return np.asarray(mapped) if mapped.size > SPILL_VALUES else np.array(mapped)

    def write(self, array: np.ndarray) -> str:
        """Return the name under which `flush` will write the array."""
        array = np.ascontiguousarray(array)
        name = _name(array)
        self._unwritten[name] = array
        return name

    def flush(self) -> None:
        def save(name: str) -> None:
            if not self._holds(name):
                with replacing(self.folder / name) as file:
                    np.save(file, self._unwritten[name], allow_pickle=False)

        spread(save, self._unwritten, self._progress.quiet())
        self._unwritten.clear()

    def _holds(self, name: str) -> bool:
        """Return whether an intact file has this name. It is unmapped again, as Windows needs."""
        try:
            self.read(name)
        except StudyError:
            return False
        return True

    def sweep(self, manifest: str) -> bool:
        """Delete the arrays that `manifest` does not name, and what interrupted saves left.

        Return whether there was any.
        """
        found = False
        for path in [*self.folder.iterdir(), *self.folder.parent.glob(f".*{PARTIAL}")]:
            if path.suffix == PARTIAL or (_NAME.fullmatch(path.name) and path.name not in manifest):
                found = True
                with suppress(OSError):  # Windows refuses while a reader has it mapped
                    path.unlink()
        return found
