"""A lesson's file."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from exploded_app.lesson.export import Export
from exploded_app.lesson.views import Lesson
from exploded_app.routes import Store
from exploded_app.sharing.budget import claim_for_request

router = APIRouter()


@router.post(
    "/lessons",
    response_class=Response,
    responses={200: {"content": {"text/html": {"schema": {"type": "string"}}}}},
)
def export_lesson(store: Store, lesson: Lesson) -> Response:
    """One HTML file that shows these views, with their runs' numbers, and needs no server."""
    html = Export(store, lesson).html(claim=lambda size: claim_for_request(size, "This lesson"))
    attached = {"Content-Disposition": "attachment; filename=lesson.html"}
    return HTMLResponse(html, headers=attached)
