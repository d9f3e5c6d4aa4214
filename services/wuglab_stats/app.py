"""The stats service's parts."""

from wuglab.web.context import Service
from wuglab_stats.preparing import prepare_pages
from wuglab_stats.routes import analysis, answers, archives, baselines, outputs, pages, probes

service = Service(
    "stats",
    routers=[each.router for each in (analysis, answers, archives, baselines, outputs, pages, probes)],
    background=prepare_pages,
)
