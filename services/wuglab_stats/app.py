"""The stats service's parts."""

from wuglab.web.context import Service
from wuglab_stats.routes import analysis, answers, archives, baselines, outputs, pages, probes
from wuglab_stats.serving import keep_analysts

service = Service(
    "stats",
    routers=[each.router for each in (analysis, answers, archives, baselines, outputs, pages, probes)],
    background=keep_analysts,
)
