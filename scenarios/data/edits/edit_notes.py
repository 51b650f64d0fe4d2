"""What a report must say about edited data, so that nobody takes its scores for the source's."""

from ....engine.data.dataset import Dataset
from ....engine.figures import counted


def edit_notes(dataset: Dataset) -> list[str]:
    summary = dataset.edits.summary(len(dataset.original.table))
    if not summary:
        return []
    notes = [f"The data has edits: {summary}."]
    for split in ("validation", "test"):
        if count := dataset.edited_in(split):
            notes.append(
                f"The edits touch {counted(count, f'{split} row')}, so the {split} scores are not "
                "comparable with those of the unedited data."
            )
    if dataset.rescaled:
        notes.append(
            f"The edits changed the spread of {', '.join(dataset.rescaled[:5])} a great deal, "
            "so the features were fitted again."
        )
    return notes
