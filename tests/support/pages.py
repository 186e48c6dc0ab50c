"""A report as a file, read without a browser."""

import json
from html.parser import HTMLParser

from shapescope.core import api


class Page(HTMLParser):
    """`text` is all of it, `unfolded` what shows before any fold is opened, `data` the script's."""

    def __init__(self, study, folder, **options):
        super().__init__()
        self.tags, self.links, self.ids, self.text, self.unfolded = [], [], set(), "", ""
        self.study, self.path = study, folder / "r.html"
        api.write_report(study, self.path, settings=api.MapSettings(seeds=1), **options)
        self.source = self.path.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        if self.cdata_elem == "script" and data.startswith("{"):
            self.data = json.loads(data)
        elif self.cdata_elem not in ("script", "style"):
            self.text += data
            if "details" not in self.tags:
                self.unfolded += data
