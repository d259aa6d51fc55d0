"""The dashboard as one application: the API, and the pages that use it."""

import mimetypes
from importlib.metadata import distribution, version
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from denyut.errors import DenyutError, InputError
from denyut_web.guard import COOKIE, Guard, matches, session_of
from denyut_web.pipeline import Pipeline
from denyut_web.routes import articles, collecting, downloads, reference, signals

_PAGES = Path(__file__).with_name("static")
_CHART_LIBRARY = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))

# Windows may have these registered as plain text, which a browser refuses to run.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


class Login(BaseModel):
    token: str = Field(max_length=1000)


class Refusal(BaseModel):
    detail: str


def create_app(pipeline: Pipeline, token: str) -> FastAPI:
    app = FastAPI(
        title="Denyut",
        version=version("denyut"),
        # The stock documentation pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}},
    )
    app.state.pipeline = pipeline
    app.add_middleware(Guard, token=token)
    for module in (signals, articles, downloads, collecting, reference):
        app.include_router(module.router, prefix="/api")

    @app.post("/api/session", status_code=204, tags=["reference"])
    def log_in(login: Login, request: Request, response: Response) -> None:
        """Trades the token for a cookie, for a browser."""
        if not token or not matches(login.token.strip(), token):
            raise HTTPException(401, "that is not the token")
        is_https = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            COOKIE, session_of(token), httponly=True, samesite="strict", secure=is_https
        )

    @app.get("/health", include_in_schema=False)
    def health() -> dict[str, bool]:
        return {"healthy": True}

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_PAGES / "index.html")

    app.mount("/static", StaticFiles(directory=_PAGES))
    app.mount("/chart", StaticFiles(directory=_CHART_LIBRARY.parent))

    @app.exception_handler(DenyutError)
    @app.exception_handler(ClientDisconnect)
    def refuse(_: Request, error: Exception) -> JSONResponse:
        status = 422 if isinstance(error, InputError | ClientDisconnect) else 503
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, status)

    @app.exception_handler(RequestValidationError)
    def explain(request: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5])
        return refuse(request, InputError("; ".join(faults)))

    return app
