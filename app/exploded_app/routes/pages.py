"""The page, and the API's reference."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

import exploded
from exploded_app.page_files import PLOTLY, TEMPLATES

# Not from `mimetypes`, which reads Windows's registry. There, .js can be text/plain.
TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
    ".woff": "font/woff",
}

router = APIRouter(include_in_schema=False)


class Bundle(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *args, **options)
        suffix = Path(full_path).suffix
        response.headers["Content-Type"] = TYPES.get(suffix, "application/octet-stream")
        return response


@router.get("/")
async def page(request: Request) -> Response:
    return TEMPLATES.TemplateResponse(request, "index.html", {"version": exploded.__version__})


@router.get("/docs")
async def reference(request: Request) -> Response:
    return TEMPLATES.TemplateResponse(request, "reference.html", {"api": request.app.openapi()})


@router.get("/plotly.min.js")
async def plotly() -> Response:
    """From plotly's Python package, so that the page draws with the version that Python does."""
    return FileResponse(PLOTLY, media_type=TYPES[".js"], headers={"Cache-Control": "max-age=86400"})
