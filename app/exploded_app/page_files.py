"""Where the page's files are."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi.templating import Jinja2Templates

# A wheel carries the page inside the package. A checkout has it at the top.
_PACKAGE = Path(__file__).parent
_IN_WHEEL = (_PACKAGE / "templates").is_dir()
STATIC = _PACKAGE / "static" if _IN_WHEEL else _PACKAGE.parents[1] / "static" / "dist"
TEMPLATES = Jinja2Templates((_PACKAGE if _IN_WHEEL else _PACKAGE.parents[1]) / "templates")
PLOTLY = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
