"""Links for raters: one for each invited person, or one for a crowd."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, insert, select

from wuglab.errors import Conflict, Forbidden, InvalidInput, NotFound
from wuglab.languages import language_code
from wuglab.rating import RatingPlan, pseudonym
from wuglab.schema.items import entries, items
from wuglab.schema.rating import consents, links, raters
from wuglab.store.links import Link, create_link, open_link, revoke_links
from wuglab.store.plans import planned_study
from wuglab.store.raters import nameless_rater, open_raters
from wuglab.store.studies import Study
from wuglab.store.tasks import Seat
from wuglab.web.paging import Page, Window
from wuglab_rating.shapes import Invitation, Invited, ListedLink, Terms

RATING = "rating"
# Prolific puts each participant's id in the place of this.
PARTICIPANT = "?PROLIFIC_PID={{%PROLIFIC_PID%}}"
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


def invite(conn: Connection, study: Study, invitation: Invitation) -> Invited:
    study.refuse_if_frozen()
    language = language_code(invitation.language)
    with_texts = (
        select(entries.c.language).join(items).where(entries.c.set_id == study.set_id, items.c.text != "")
    )
    if conn.scalar(with_texts.where(entries.c.language == language).limit(1)) is None:
        known = sorted(conn.scalars(with_texts.distinct()))
        hint = f"Its languages: {', '.join(known)}." if known else "Imported ratings come without texts."
        raise InvalidInput(f'The study "{study.name}" has no texts in "{language}" to rate. {hint}')
    name = invitation.name
    rater_id = open_raters(conn, [name])[name] if name else None
    terms = invitation.model_dump(include=set(Terms.model_fields))
    link_id, token = create_link(conn, RATING, study.id, language, rater_id=rater_id, terms=terms)
    query = PARTICIPANT if invitation.completion_code and not name else ""
    return Invited(
        id=link_id,
        token=token,
        path=f"/rate{query}#link={token}",
        pseudonym=pseudonym(rater_id) if rater_id else None,
    )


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


def list_links(conn: Connection, study: Study, window: Window) -> Page[ListedLink]:
    child = links.alias("child")
    joined = select(func.count(child.c.rater_id.distinct())).where(child.c.parent_id == links.c.id)
    query = (
        select(links, raters.c.name, joined.scalar_subquery().label("joined"))
        .outerjoin_from(links, raters)
        .where(links.c.purpose == RATING, links.c.subject_id == study.id, links.c.parent_id.is_(None))
        .order_by(links.c.id)
    )
    return window.fetch(conn, query, _listed)


def _listed(row: Row[*tuple[Any, ...]]) -> ListedLink:
    return ListedLink(
        id=row.id,
        language=row.language,
        name=row.name,
        pseudonym=pseudonym(row.rater_id) if row.rater_id else None,
        joined=row.joined,
        revoked=row.revoked_at is not None,
        **row.terms,
    )


def revoke(conn: Connection, study: Study, link_id: int) -> None:
    if not revoke_links(
        conn, links.c.purpose == RATING, links.c.subject_id == study.id, links.c.id == link_id
    ):
        raise NotFound(f'The study "{study.name}" has no link {link_id}.')
