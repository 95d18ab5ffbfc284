"""The page's own files, and the chart library's script."""

from importlib.metadata import distribution
from pathlib import Path

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def page_files() -> dict[str, bytes]:
    """By name. Plotly's Python code is never loaded."""
    own = (path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES)
    charts = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    return {path.name: path.read_bytes() for path in (*own, charts)}


def media_type(name: str) -> str:
    """Windows's own table may call a script plain text, which no browser would run."""
    return _TYPES[Path(name).suffix]
