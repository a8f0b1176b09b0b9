"""The offline page for a run that was made in Python."""

from urllib.parse import urlencode

from exploded import Run
from exploded_app.lesson.export import Export
from exploded_app.lesson.links import Link
from exploded_app.lesson.views import Lesson, View
from exploded_app.models.catalogue import Catalogue
from exploded_app.runs.handover import hand_over
from exploded_app.runs.store import RunStore


def page_of(run: Run, link: str = "") -> str:
    """The whole HTML. `link` has more of the address to open on, such as `block=3&head=2`."""
    store = RunStore(Catalogue(run.model.device, "tiny"))
    view = View(link=urlencode(Link.of(link).fields | hand_over(store, run)))
    return Export(store, Lesson(views=[view])).html().decode()
