"""Who comes with a link: a rater's seat, a crowd's joining, and consent."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, insert, select

from wuglab.errors import Conflict, Forbidden
from wuglab.rating import RatingPlan
from wuglab.schema.rating import consents, links
from wuglab.store.links import Link, create_link, open_link
from wuglab.store.plans import planned_study
from wuglab.store.raters import nameless_rater, open_raters
from wuglab.store.studies import Study
from wuglab.store.tasks import Seat
from wuglab_rating.inviting import RATING

MOST_JOINS_EACH = 50


@dataclass(frozen=True, slots=True)
class Visit:
    """What a token opens."""

    link: Link
    study: Study
    plan: RatingPlan

    @property
    def seat(self) -> Seat:
        if self.link.rater_id is None:
            raise Forbidden("This is an open link. POST /v1/rating/join gives a token of your own.")
        return Seat(
            self.study, self.plan, self.link.language, self.link.rater_id, self.link.terms["max_forms"]
        )


def visit(conn: Connection, token: str) -> Visit:
    link = open_link(conn, RATING, token)
    return Visit(link, *planned_study(conn, link.subject_id))


def join(conn: Connection, token: str, participant: str | None) -> str:
    """A token of the participant's own. Their names are kept apart, so none can pose as an invited rater."""
    link = open_link(conn, RATING, token)
    if link.rater_id is not None:
        raise Conflict("This link is already a rater's own.")
    conn.execute(select(links.c.id).where(links.c.id == link.id).with_for_update(key_share=True))
    name = f"participant:{participant}"
    rater_id = open_raters(conn, [name])[name] if participant else nameless_rater(conn)
    handed_out = select(
        func.count(links.c.rater_id.distinct()), func.count().filter(links.c.rater_id == rater_id)
    )
    people, theirs = conn.execute(handed_out.where(links.c.parent_id == link.id)).one()
    if theirs >= MOST_JOINS_EACH or (not theirs and people >= link.terms["places"]):
        raise Forbidden("All places are taken. Thank you for your interest.")
    place: dict[str, Any] = {"rater_id": rater_id, "parent_id": link.id, "terms": link.terms}
    return create_link(conn, RATING, link.subject_id, link.language, **place)[1]


_AGREED = select(
    exists().where(
        consents.c.rater_id == bindparam("rater"),
        consents.c.study_id == bindparam("study"),
        consents.c.text == bindparam("text"),
    )
)


def consent_owed(conn: Connection, at: Visit) -> str:
    """The text that the rater has yet to agree to. A changed text is asked about again."""
    text = at.plan.wording_for(at.link.language).consent
    agreed = text and conn.scalar(_AGREED, {"rater": at.link.rater_id, "study": at.study.id, "text": text})
    return "" if agreed else text


def give_consent(conn: Connection, token: str, text: str) -> None:
    at = visit(conn, token)
    rater_id, owed = at.seat.rater_id, consent_owed(conn, at)
    if owed and owed != text:
        raise Conflict("The consent text has changed. Reload the page to read it.")
    if owed:
        conn.execute(insert(consents).values(study_id=at.study.id, rater_id=rater_id, text=text))
