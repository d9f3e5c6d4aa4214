"""Raters. A name means the same person in every study; everything that is exported has a pseudonym."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, false, insert, select, update

from wuglab.db.sql import among, insert_rows
from wuglab.errors import Conflict, NotFound
from wuglab.rating import RaterKind, pseudonym
from wuglab.schema.rating import judgment_history, judgments, links, marks, raters
from wuglab.schema.translations import item_versions
from wuglab.store.links import revoke_links
from wuglab.store.marks import apply_marks
from wuglab.store.pool import lock_items, recount_items
from wuglab.store.studies import JUDGMENTS, note_change

ADJUDICATOR = "researcher"


def rater_key(name: str) -> str:
    """A name as it is stored: "Ana " and "ana" are one person, who must not count twice."""
    return unicodedata.normalize("NFC", " ".join(name.split()).lower())


def open_raters(
    conn: Connection, names: Collection[str], kind: RaterKind = RaterKind.PERSON
) -> dict[str, int]:
    """Find or create raters, and return their ids by the names as given."""
    stored = {name: rater_key(name) if kind is RaterKind.PERSON else name for name in names}
    wanted = set(stored.values())
    query = select(*raters.c["name", "id"]).where(raters.c.kind == kind, among(raters.c.name, wanted))
    # Only the new ones are inserted, as a refused insert would use up a number and leave gaps in pseudonyms.
    known = set(conn.scalars(query))
    insert_rows(
        conn, raters, ({"kind": kind, "name": name} for name in sorted(wanted - known)), skip_existing=True
    )
    ids = {row.name: row.id for row in conn.execute(query)}
    return {name: ids[key] for name, key in stored.items()}


def adjudicator(conn: Connection) -> int:
    return open_raters(conn, [ADJUDICATOR], RaterKind.ADJUDICATOR)[ADJUDICATOR]


def nameless_rater(conn: Connection) -> int:
    rater_id: int = conn.execute(insert(raters).returning(raters.c.id)).scalar_one()
    return rater_id


def find_rater(conn: Connection, given: str, *, is_pseudonym: bool = False) -> int:
    """By name or by pseudonym. Tables often name their raters R1 and R2, which are also pseudonyms."""
    number = re.fullmatch(r"R([0-9]{1,15})", given)
    named = false() if is_pseudonym else raters.c.name == rater_key(given)
    which = named | (raters.c.id == int(number[1])) if number else named
    found: Sequence[int] = conn.scalars(
        select(raters.c.id).where(which, raters.c.kind == RaterKind.PERSON)
    ).all()
    if not found:
        raise NotFound(f'There is no rater "{given}". Give a name, or a pseudonym such as {pseudonym(7)}.')
    if len(found) > 1:
        raise Conflict(
            f"{given} is one rater's name and another's pseudonym. "
            f"Write {rater_key(given)} for the name, or add --pseudonym."
        )
    return found[0]


def set_excluded(conn: Connection, rater_id: int, excluded: bool) -> None:
    """An excluded rater's judgments and marks stay stored, and count in no study that is not frozen."""
    conn.execute(update(raters).where(raters.c.id == rater_id).values(excluded=excluded))
    judged = conn.scalars(
        select(judgments.c.item_id).where(judgments.c.rater_id == rater_id).distinct()
    ).all()
    lock_items(conn, judged)
    recount_items(conn, judged)
    own = marks.alias("own")
    apply_marks(conn, marks.c.job_id.in_(select(own.c.job_id).where(own.c.rater_id == rater_id)))
    note_change(conn, JUDGMENTS)


def erase_identity(conn: Connection, rater_id: int) -> None:
    """Forget the name, and the comments, which may give it away. The ratings stay under the pseudonym."""
    conn.execute(update(raters).where(raters.c.id == rater_id).values(name=None))
    revoke_links(conn, links.c.rater_id == rater_id)
    theirs = judgments.c.rater_id == rater_id
    earlier = judgment_history.c.judgment_id.in_(select(judgments.c.id).where(theirs))
    conn.execute(update(judgment_history).where(earlier).values(comment=""))
    conn.execute(update(judgments).where(theirs, judgments.c.comment != "").values(comment=""))
    conn.execute(update(item_versions).where(item_versions.c.rater_id == rater_id).values(note=""))
    note_change(conn, JUDGMENTS)
