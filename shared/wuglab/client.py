"""The Python client. It submits studies, and returns their results as DataFrames."""

import io
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wuglab.api import Api, path_of
from wuglab.progress import Progress
from wuglab.study_files import read_study, with_items_attached

if TYPE_CHECKING:
    import pandas as pd

POLL_SECONDS = 0.25
GROUPINGS = ("language", "model", "prompt", "phenomenon")


class Caveat(UserWarning):
    """Something to know before quoting a result."""


class Client(Api):
    def submit(self, file: str | Path | None = None, /, **fields: Any) -> Progress:
        """Submit a study file, or a study given by its fields. Submitting one again resumes it.

        `items` may be "builtin", a stored set's name, a path, a list of rows or a DataFrame.
        """
        if hasattr(fields.get("items"), "to_csv"):
            fields["items"] = _rows(fields["items"])
        study = (read_study(Path(file)) if file else {}) | with_items_attached(fields, Path())
        return Progress.model_validate(self.call("POST", path_of("studies"), json=study))

    def progress(self, study: str) -> Progress:
        return Progress.model_validate(self.call("GET", path_of("studies", study)))

    def wait(self, study: str) -> Progress:
        """Return once the study has finished, or cannot go on without a person."""
        while (progress := self.progress(study)).state == "running":
            time.sleep(POLL_SECONDS)
        return progress

    def import_ratings(self, study: str, file: str | Path) -> None:
        """Import a ratings table, which creates the study if it is new."""
        for notice in self.upload("POST", path_of("studies", study, "ratings"), Path(file))["notices"]:
            warnings.warn(notice, Caveat, stacklevel=2)

    def studies(self) -> "pd.DataFrame":
        """A row for each study, newest first, with its progress."""
        return _frame(self.all_pages(path_of("studies"))).drop(columns="arms", errors="ignore")

    def answers(self, study: str, *, responses: bool = False) -> "pd.DataFrame":
        """A row for each answer. `correct` is NaN where the answer is pending or missing."""
        import pandas as pd

        return pd.read_parquet(
            self._file(path_of("studies", study, "export"), format="parquet", responses=responses)
        )

    def accuracy(self, study: str, by: str | Sequence[str] = GROUPINGS[:3]) -> "pd.DataFrame":
        """By any of language, model, prompt and phenomenon, with intervals, bounds and sources."""
        groups = [by] if isinstance(by, str) else list(by)
        found = self.call("GET", path_of("studies", study, "accuracy"), by=[*groups, "kind"])
        unused = [name for name in GROUPINGS if name not in groups]
        return _frame(found["accuracy"], found["caveats"]).drop(columns=unused, errors="ignore")

    def regress(self, study: str, formula: str, kind: str | None = None) -> "pd.DataFrame":
        """A row for each term, and none where the fit is not estimable. `attrs` holds the rest of the fit."""
        fit = self.call("GET", path_of("studies", study, "regress"), formula=formula, kind=kind)
        terms = _frame(fit.pop("terms"), filter(None, [fit["not_estimable"], *fit["flags"], *fit["caveats"]]))
        terms.attrs.update(fit)
        return terms

    def table(self, study: str, name: str) -> "pd.DataFrame":
        """One of the report's tables, such as "conclusions", "comparisons" or "errors"."""
        import pandas as pd

        file = self._file(path_of("studies", study, "tables", f"{name}.csv"))
        return pd.read_csv(file, keep_default_na=False, na_values=[""])

    def report(self, study: str) -> dict[str, Any]:
        """The whole analysis, as `wuglab report --json` prints it."""
        report: dict[str, Any] = self.call("GET", path_of("studies", study, "report"))
        return report

    def all_pages(self, path: str, **params: Any) -> list[dict[str, Any]]:
        """Every entry of a paged list."""
        results, offset = [], 0
        while offset is not None:
            page = self.call("GET", path, offset=offset, limit=1000, **params)
            results += page["results"]
            offset = page["next"]
        return results

    def _file(self, path: str, **params: Any) -> io.BytesIO:
        with self.stream("GET", path, params=params) as response:
            return io.BytesIO(response.read())


def _frame(rows: Sequence[Mapping[str, Any]], notes: Iterable[Mapping[str, str]] = ()) -> "pd.DataFrame":
    import pandas as pd

    for note in notes:
        warnings.warn(note["message"], Caveat, stacklevel=3)
    return pd.DataFrame(rows)


def _rows(items: "pd.DataFrame") -> list[dict[str, str]]:
    """As text, with whole numbers whole: a gap in a column makes pandas hold question 1 as 1.0."""
    texts = items.rename(columns=str).convert_dtypes().astype("string").fillna("")
    return [dict(zip(texts.columns, row, strict=True)) for row in texts.to_numpy()]
