"""The Python API: everything that the commands do, as functions of a study.

- A `study` never changes. A function that edits one returns a new one, which `save_study` writes.
- `where` is a filter on the items, such as "year >= 2020".
- `progress` follows the work, and can cancel it. The default, `SILENT`, does neither.
- Wherever a list of names or ids is accepted, so is a single one.
- What a command would tell the user is issued as a `NoteWarning`, unless it is in an `Outcome`.
"""

import lazy_loader

# The stub beside this file lists the names. A topic is imported when one of its names is used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
