"""Sorting the downloads of Canvas, Moodle and Gradescope by student."""

import collections
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pandas as pd
import yaml

from ...scenarios import InputError
from .archives import Entry, Tree

_CANVAS = re.compile(
    r"(?P<name>\D*?|[^_]+)_(?:LATE_|late_)?(?P<id>[1-9]\d+)_"
    r"(?:(?P<upload>[1-9]\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_CANVAS_ANONYMOUS = re.compile(r"(?:LATE_)?(?P<name>anon_\w{5})_(?P<upload>\d+)_(?P<file>.+)")
_CANVAS_COPY = re.compile(r"-\d{1,2}(?=\.\w+$)")
"""Canvas renames a second upload of agent.py to agent-1.py."""
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_GRADESCOPE = "submission_metadata.yml"


class Student(NamedTuple):
    name: str
    number: str
    """What tells two students of one name apart."""


def is_export(tree: Tree) -> bool:
    """Whether the files at the top of a tree are named by one of these systems."""
    return any(path.parts[0] == _GRADESCOPE or _student_of(path) for path in tree)


def by_student(tree: Tree) -> tuple[dict[str, Tree], Tree]:
    """Each student's latest files under their own names, and the files that no system named."""
    students: dict[Student, Tree] = collections.defaultdict(dict)
    rest = dict(tree)
    for metadata in [path for path in tree if path.name == _GRADESCOPE and len(path.parts) <= 2]:
        for student, folder in _gradescope(rest.pop(metadata)):
            place = metadata.parent / folder
            own = [path for path in rest if place in (*path.parents, path.with_suffix(""))]
            students[student] = {
                PurePosixPath(*path.parts[len(place.parts) :] or [path.name]): rest.pop(path)
                for path in own
            }
    uploads = sorted((found, path) for path in rest if (found := _student_of(path)))
    for (_, student, names), path in uploads:
        students[student] |= dict.fromkeys(names, rest.pop(path))
    count = collections.Counter(student.name for student in students)
    return {
        f"{name} {number}" if count[name] > 1 else name: files
        for (name, number), files in students.items()
    }, rest


def _student_of(path: PurePosixPath) -> tuple[int, Student, list[PurePosixPath]] | None:
    """A file's place among the uploads, its student, and the names that it had for them."""
    top, *inner = path.parts
    if found := _MOODLE.fullmatch(top):
        own = PurePosixPath(found["file"] or "", *inner)
        return 0, Student(found["name"], found["id"]), [own if own.parts else PurePosixPath(top)]
    if not inner and (found := _CANVAS_ANONYMOUS.fullmatch(top) or _CANVAS.fullmatch(top)):
        file = found["file"] or found["page"]
        # A data file may really be called weights-1.npy, so it keeps that name too.
        names = {_CANVAS_COPY.sub("", file), *[file] * (not file.lower().endswith((".py", ".zip")))}
        student = Student(found["name"] or found["id"], found.groupdict().get("id", ""))
        return int(found["upload"] or 0), student, sorted(map(PurePosixPath, names))
    return None


def _gradescope(metadata: Entry) -> Iterator[tuple[Student, str]]:
    """Each submission's student or group and its folder, from the earliest to the latest."""
    try:
        # The base loader reads every value as text, and so passes over Ruby's own tags.
        listed: Any = yaml.load(metadata.read(), yaml.BaseLoader)
        times = {
            folder: pd.to_datetime(facts.get(":created_at") or "1970", utc=True)
            for folder, facts in listed.items()
        }
        for folder in sorted(listed, key=lambda folder: (times[folder], len(folder), folder)):
            people = sorted(listed[folder].get(":submitters") or (), key=lambda each: each[":name"])
            name = " & ".join(each[":name"] for each in people) or folder
            number = " ".join(each.get(":sid") or each.get(":email", "") for each in people)
            yield Student(name, number), str(PurePosixPath(folder).with_suffix(""))
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"its {_GRADESCOPE} is not as Gradescope writes it") from None
