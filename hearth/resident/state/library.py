"""The library: notes in a git repository. Its methods block, so they are called in a thread."""

import io
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from dulwich import porcelain
from dulwich.errors import NotGitRepository
from dulwich.graph import can_fast_forward
from dulwich.object_store import commit_tree_changes, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, Tree
from dulwich.refs import HEADREF
from dulwich.repo import Repo

from hearth.client import Misconfigured
from hearth.models.shapes import Account
from hearth.resident.policy.access import Declined

SUFFIXES = (".md", ".txt")
MAX_NOTE_BYTES = 1_000_000
AGENTS_DOMAIN = "@agents.hearth.invalid>"
_FILE = 0o100644
_PATH = re.compile(r"(\w[\w .-]*/)*\w[\w .-]*\.(md|txt)")  # No part may start with a dot, which rules out .. and .git.


class Note(NamedTuple):
    version: ObjectID
    text: str


class Library:
    """Only committed files are read, so a symbolic link or a stray file in the folder can't be reached."""

    def __init__(self, path: Path, remote: str | None, me: Account) -> None:
        try:
            self._repo = Repo(path)
        except NotGitRepository:
            raise Misconfigured(f"The library {path} isn't a git repository; run `git init` or `git clone`.") from None
        if self._repo.bare:
            raise Misconfigured(f"The library {path} is a bare repository; name a clone of it.")
        self._repo.object_store.fsync_object_files = True  # People are told of a commit at once, so it must last.
        self._root, self._remote = path.resolve(), remote
        self._name, self._address = me.username, f"<{me.id}{AGENTS_DOMAIN}"
        self._lock = threading.RLock()
        self._notes: dict[str, Note] = {}
        self._by_agent: dict[str, bool] = {}
        self.head: ObjectID | None = None

    def notes(self) -> dict[str, Note]:
        """The notes of the latest commit, by path."""
        with self._lock:
            head = self._repo.refs.follow(HEADREF)[1]
            if head != self.head:
                self._notes, self._by_agent, self.head = dict(self._read(head)), {}, head
            return self._notes

    def by_agent(self, path: str) -> bool:
        """Whether an agent made the note's latest change."""
        with self._lock:
            if path not in self._by_agent:
                self._by_agent[path] = self._last_change(path).author.endswith(AGENTS_DOMAIN.encode())
            return self._by_agent[path]

    def check_path(self, path: str) -> None:
        if len(path.encode()) > 200 or not _PATH.fullmatch(path) or (self._root / path).resolve() != self._root / path:
            raise Declined("A note's path is inside the library and ends in .md or .txt, such as plans/release.md.")

    def write(self, path: str, text: str, replaces: str | None, key: str, asker: str) -> str:
        """Commit a note and return the commit's id. `replaces` is the version that the request was based on."""
        with self._lock:
            note = self.notes().get(path)
            if (note and note.version.decode()) != replaces:
                raise Declined(f"{path} has changed since this was asked, so I left it alone.")
            return self._commit(path, text.encode(), f"Write {path}\n\nRequested-by: {asker}\nAction: {key}\n")

    def commit_of(self, key: str) -> str | None:
        """The id of the commit made by the action with this key, or None if it made none."""
        with self._lock:
            trailer = f"\nAction: {key}\n".encode()
            return next((each.id.decode() for each in self._history() if each.message.endswith(trailer)), None)

    def revert(self, prefix: str, asker: str) -> tuple[str, str]:
        """Undo one of this agent's commits. Returns the note's path and the new commit's id."""
        with self._lock:
            found = [each for each in self._history() if each.id.decode().startswith(prefix)]
            if len(found) != 1:
                raise Declined(f"The library has {'several commits like' if found else 'no commit'} {prefix}.")
            [commit] = found
            before = self._files(commit.parents[0] if commit.parents else None)
            paths = {path for path, _ in before.items() ^ self._files(commit.id).items()}
            if not commit.author.endswith(self._address.encode()) or len(paths) != 1:
                raise Declined(f"I didn't make {prefix}, and I revert only my own commits.")
            [path] = paths
            if (last := self._last_change(path)).id != commit.id:
                raise Declined(f"A later commit, {last.id.decode()[:8]}, changed {path}, so I left it alone.")
            content = self._repo[before[path]].as_raw_string() if path in before else None
            return path, self._commit(path, content, f"Revert {commit.id.decode()}\n\nRequested-by: {asker}\n")

    def sync(self) -> None:
        """Push or pull, whichever is a fast-forward. Diverged branches are never merged."""
        if self._remote:
            quiet = io.BytesIO()
            with Repo(self._root) as repo:  # A second handle, so that reading notes never waits for the network.
                branch = repo.refs.follow(HEADREF)[0][-1]
                theirs = porcelain.fetch(repo, self._remote, errstream=quiet, quiet=True).refs.get(branch)
                ours = repo.refs.follow(HEADREF)[1]
                if ours and ours != theirs and (theirs is None or can_fast_forward(repo, theirs, ours)):
                    pushed = porcelain.push(repo, self._remote, branch, outstream=quiet, errstream=quiet)
                    if any((pushed.ref_status or {}).values()):
                        raise Declined("The library's remote refused my commits.")
                elif ours != theirs:
                    with self._lock:
                        porcelain.pull(repo, self._remote, branch, outstream=quiet, errstream=quiet, ff_only=True)
        self.notes()

    def _commit(self, path: str, content: bytes | None, message: str) -> str:
        """Commit this file alone, whatever else a person has staged. The branch moves last, atomically."""
        self.check_path(path)
        repo, note = self._repo, self.notes().get(path)
        blob = None if content is None else Blob.from_string(content)
        if blob:
            repo.object_store.add_object(blob)
        old = repo[self._get(self.head).tree] if self.head else Tree()
        assert isinstance(old, Tree)
        commit = Commit()
        commit.parents = [self.head] if self.head else []
        commit.author = commit.committer = f"{self._name} {self._address}".encode()
        commit.author_time = commit.commit_time = int(time.time())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = message.encode()
        self._change_file(path, repo[note.version].as_raw_string() if note else None, content)
        change = (path.encode(), _FILE, blob.id) if blob else (path.encode(), None, None)
        commit.tree = commit_tree_changes(repo.object_store, old, [change])
        repo.object_store.add_object(commit)
        refs, head = repo.refs, self.head
        if not (refs.set_if_equals(HEADREF, head, commit.id) if head else refs.add_if_new(HEADREF, commit.id)):
            raise Declined("Someone committed to the library at the same moment; ask again.")
        return commit.id.decode()

    def _change_file(self, path: str, committed: bytes | None, content: bytes | None) -> None:
        """Update the working copy. It may hold the new text already, if a crash came before the commit."""
        file = self._root / path
        try:
            if (file.read_bytes() if file.exists() else None) not in (committed, content):
                raise Declined(f"Someone has uncommitted changes in {path}, so I left it alone.")
            if content is None:
                file.unlink(missing_ok=True)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            self._repo.get_worktree().stage([path])
        except OSError as error:
            raise Declined(f"I can't write {path}: {error.strerror}.") from None

    def _read(self, head: ObjectID | None) -> Iterator[tuple[str, Note]]:
        for path, version in self._files(head).items():
            if (known := self._notes.get(path)) and known.version == version:
                yield path, known
            elif path.endswith(SUFFIXES) and len(data := self._repo[version].as_raw_string()) <= MAX_NOTE_BYTES:
                yield path, Note(version, data.decode("utf-8-sig", "replace"))

    def _files(self, commit: ObjectID | None) -> dict[str, ObjectID]:
        entries = iter_tree_contents(self._repo.object_store, self._get(commit).tree if commit else None)
        return {each.path.decode(errors="replace"): each.sha for each in entries if S_ISREG(each.mode)}

    def _get(self, id: ObjectID) -> Commit:
        commit = self._repo[id]
        assert isinstance(commit, Commit)
        return commit

    def _history(self, paths: list[bytes] | None = None) -> Iterator[Commit]:
        self.notes()
        return (entry.commit for entry in self._repo.get_walker([self.head], paths=paths)) if self.head else iter(())

    def _last_change(self, path: str) -> Commit:
        return next(self._history([path.encode()]), None) or next(self._history())
