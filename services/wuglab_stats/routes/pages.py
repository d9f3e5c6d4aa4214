"""The dashboard's pages."""

from fastapi import APIRouter

from wuglab.web.pages import add_page

router = APIRouter()
add_page(router, "/", "wuglab_stats", "studies.html")
add_page(router, "/studies/{name}", "wuglab_stats", "study.html")
add_page(router, "/probes", "wuglab_stats", "probes/page.html")
