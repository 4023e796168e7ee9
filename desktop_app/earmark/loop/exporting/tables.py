"""The project as a table, with people's transcripts and the machine's drafts in separate columns."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, NOTE, TRANSCRIPT, TRANSLATION
from earmark.formats.table import REPORTED_COLUMNS, write_table
from earmark.loop.exporting.contents import ExportReport, Line, lines_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.importing.utterance_ids import UTTERANCE_ID
from earmark.progress import Job, Progress
from earmark.wording import counted

CHANNEL = "audio_channel"
REMARK_COLUMNS = {NOTE: "note", FLAG: "flagged_for_review"}  # written only if something is in them


def export_table(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    yield Progress("Writing the table")
    lines = lines_of(project)
    if options.drafts is False:
        lines = [replace(line, draft=None) for line in lines]
    rows = [_cells(line) for line in lines]
    header = ["audio", "start", "end", "speaker", "recorded", "text", TRANSLATION, *REPORTED_COLUMNS]
    header = list(dict.fromkeys(header + [name for row in rows for name in row]))
    write_table(target, header, ([row.get(name, "") for name in header] for row in rows))
    states: dict[str | None, dict[str, dict[str, str]]] = defaultdict(dict)
    for line in lines:
        states[line.item.recording][line.item.id] = {
            TRANSCRIPT: line.text,
            TRANSLATION: line.translation,
            **line.remarks,
        }
    with project.transaction():
        for recording, state in states.items():
            if any(any(texts.values()) for texts in state.values()):
                project.exchanges.note(recording, target, state)
    return ExportReport(counted(len(lines), "utterance"), target)


def _cells(line: Line) -> dict[str, object]:
    item, answer, draft = line.item, line.answer, line.draft
    cells: dict[str, object] = {**item.extra, "speaker": item.speaker, "recorded": item.recorded}
    cells |= {"text": line.text, TRANSLATION: line.translation}
    cells |= {REMARK_COLUMNS[task]: text for task, text in line.remarks.items()}
    if line.audio:
        cells |= {"audio": str(line.audio), "start": item.start, "end": item.end}
    elif UTTERANCE_ID in item.source:
        cells[UTTERANCE_ID] = item.source[UTTERANCE_ID]
    if item.channel is not None:
        cells[CHANNEL] = item.channel + 1
    if answer and answer.given:
        cells |= {"text_origin": answer.how.value, "text_author": answer.author, "text_time": answer.time}
    elif answer:
        cells["skipped_as"] = answer.value
    if draft and draft.confidences:
        cells |= {"draft": draft.value, "draft_confidence": round(fmean(draft.confidences), 3)}
    return cells
