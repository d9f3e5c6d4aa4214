"""The pages of the rater, the researcher and the reviewer."""

from fastapi import APIRouter

from wuglab.web.pages import add_page

router = APIRouter()
add_page(router, "/rate", "wuglab_rating", "rate.html")
add_page(router, "/rating", "wuglab_rating", "rating.html")
add_page(router, "/review", "wuglab_rating", "review.html")
