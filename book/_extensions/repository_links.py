"""Sphinx extension: link to the repository, if _config.yml names one, and to Colab."""

from urllib.parse import urlsplit

from sphinx.application import Sphinx
from sphinx.config import Config

THEME_KNOWS = ("github", "gitlab", "bitbucket")


def public_address(address: str | None) -> str:
    """The web form of a clone address, with no password; or "" for a local one."""
    address = (address or "").strip().removeprefix("git+")
    if "://" not in address:  # git@host:owner/name, or a bare host/owner/name
        address = "ssh://" + address.replace(":", "/", 1)
    parts = urlsplit(address)
    if not (parts.hostname or "").strip(".~"):
        return ""
    path = "/" + parts.path.strip("/")
    if parts.scheme in ("http", "https"):
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    return f"https://{parts.hostname}{path}"


def add_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    address = public_address(options.get("repository_url")).removesuffix(".git")
    host = urlsplit(address).hostname or ""
    known = any(name in host for name in THEME_KNOWS)
    options["repository_url"] = address if known else ""
    if known:
        options.update(use_repository_button=True, use_source_button=True)
    elif (
        address
    ):  # its pages for single files could be anywhere, so link only to its front page
        link = {"name": "Source", "url": address, "icon": "fa-solid fa-code-branch"}
        options["icon_links"] = [*options.get("icon_links", []), link]
    if host == "github.com":  # Colab opens notebooks from nowhere else
        options["launch_buttons"]["colab_url"] = "https://colab.research.google.com"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_buttons)
    return {"parallel_read_safe": True}
