"""Writes a tree as a tarball or a wheel. The same tree always gives the same bytes."""

import base64
import csv
import gzip
import hashlib
import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from graphlint_tree import PYTHON, Project, files_of

TIMESTAMP = 315532800  # 1980, the earliest that a zip file can hold


@dataclass(frozen=True)
class Member:
    name: str
    content: bytes
    mode: int = 0o644

    @staticmethod
    def of(file: Path, name: str) -> "Member":
        return Member(name, file.read_bytes(), 0o755 if os.access(file, os.X_OK) else 0o644)


def metadata_of(project: Project) -> bytes:
    return (
        f"Metadata-Version: 2.1\nName: {project.name}\nVersion: {project.version}\nSummary: {project.summary}\n"
        "License: Apache-2.0\n"
    ).encode()


def write_tarball(path: Path, members: Iterable[Member]) -> None:
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as file, tarfile.open(fileobj=file, mode="w") as archive:
        for member in members:
            info = tarfile.TarInfo(member.name)
            info.size, info.mode, info.mtime = len(member.content), member.mode, TIMESTAMP
            archive.addfile(info, io.BytesIO(member.content))


def place_in_wheel(file: Path, project: Project) -> str:
    if file.is_relative_to(PYTHON):
        return str(file.relative_to(PYTHON))
    # Installers put `scripts` in the prefix's bin/ and `data` in the prefix itself, so the tree keeps its shape.
    return f"{project.stem}.data/" + (f"scripts/{file.name}" if file.parent == Path("bin") else f"data/{file}")


def wheel_members(tree: Path, project: Project, tag: str) -> Iterator[Member]:
    for file in files_of(tree):
        yield Member.of(tree / file, place_in_wheel(file, project))
    yield Member(f"{project.stem}.dist-info/METADATA", metadata_of(project))
    entry_points = "[pytest11]\ngraphlint = graphlint_pytest\n"
    yield Member(f"{project.stem}.dist-info/entry_points.txt", entry_points.encode())
    description = f"Wheel-Version: 1.0\nGenerator: {project.name}\nRoot-Is-Purelib: false\nTag: {tag}\n"
    yield Member(f"{project.stem}.dist-info/WHEEL", description.encode())


def record_of(members: list[Member], name: str) -> Member:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for member in members:
        digest = base64.urlsafe_b64encode(hashlib.sha256(member.content).digest()).rstrip(b"=").decode()
        rows.writerow([member.name, f"sha256={digest}", len(member.content)])
    rows.writerow([name, "", ""])
    return Member(name, text.getvalue().encode())


def write_wheel(folder: Path, tree: Path, project: Project, platform_tag: str) -> Path:
    tag = f"py3-none-{platform_tag}"
    members = list(wheel_members(tree, project, tag))
    path = folder / f"{project.stem}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member in [*members, record_of(members, f"{project.stem}.dist-info/RECORD")]:
            info = zipfile.ZipInfo(member.name)
            info.external_attr = (stat.S_IFREG | member.mode) << 16
            archive.writestr(info, member.content, zipfile.ZIP_DEFLATED)
    return path
