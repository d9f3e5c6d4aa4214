"""From a trial's end to its answers."""

from wuglab.answers import Answer, Status
from wuglab.extraction import extract_answers
from wuglab.items import Item
from wuglab.jobs import Finish, Response


def read_response(item: Item, response: Response | None) -> list[Answer]:
    """A failed trial has no response. A provider's filter cuts a response off, as a token limit does."""
    if response is None:
        return [Answer(Status.MISSING)] * len(item.blanks)
    if response.finish is Finish.REFUSED:
        return [Answer(Status.NO_ANSWER)] * len(item.blanks)
    return extract_answers(item, response.text, truncated=response.finish is not Finish.COMPLETE)
