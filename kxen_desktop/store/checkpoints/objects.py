"""This module reads and writes many of git's objects with one process, not one for each."""

import hashlib
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.checkpoints.git import Git, GitFailed

_BATCH_BYTES = 32 * 2**20
_SHA1_DIGITS = 40


def blobs_in_batches(git: Git, blobs: Sequence[str]) -> Iterator[list[bytes]]:
    """Yield the blobs' contents in their order, never many megabytes at once."""
    batch, total = list[tuple[str, int]](), 0
    for blob, size in zip(blobs, _sizes(git, blobs), strict=True):
        if batch and total + size > _BATCH_BYTES:
            yield _contents(git, batch)
            batch, total = [], 0
        batch.append((blob, size))
        total += size
    if batch:
        yield _contents(git, batch)


def commit_in_a_row(git: Git, author: str, commits: Sequence[tuple[str, str]]) -> str:
    """Store a new history of these trees and messages, and return its last commit."""
    signed, parent, last = f"{author} {int(time.time())} +0000", "", ""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, str(it)) for it in range(len(commits))]
        for path, (tree, message) in zip(paths, commits, strict=True):
            body = f"tree {tree}\n{parent}author {signed}\ncommitter {signed}\n\n{message}\n"
            path.write_bytes(data := body.encode())
            method = "sha1" if len(tree) == _SHA1_DIGITS else "sha256"
            stored = b"commit %d\0%b" % (len(data), data)
            last = hashlib.new(method, stored, usedforsecurity=False).hexdigest()
            parent = f"parent {last}\n"
        names = b"".join(bytes(it) + b"\n" for it in paths)
        said = git.line(
            "hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths", stdin=names
        )
    if not said.endswith(last):
        raise _failed("hash-object", said[-len(last) :])
    return last


def _sizes(git: Git, blobs: Sequence[str]) -> list[int]:
    if not blobs:
        return []
    answers = git.line("cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
    if lacking := [it for it in answers.splitlines() if " blob " not in it]:
        raise _failed("cat-file", lacking[0])
    return [int(it.split()[2]) for it in answers.splitlines()]


def _contents(git: Git, batch: list[tuple[str, int]]) -> list[bytes]:
    asked = "\n".join(blob for blob, _ in batch).encode()
    output, end, contents = git("cat-file", "--batch", "--buffer", stdin=asked), 0, []
    for blob, size in batch:
        heading = f"{blob} blob {size}\n".encode()
        start = end + len(heading)
        if not output.startswith(heading, end) or len(output) <= start + size:
            raise _failed("cat-file", blob)
        contents.append(output[start : start + size])
        end = start + size + 1
    return contents


def _failed(command: str, cause: str) -> GitFailed:
    return GitFailed(tr("git {arguments} failed: {cause}", arguments=command, cause=cause))
