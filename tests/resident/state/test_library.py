from hearth.resident import process
from tests.client.conftest import until


async def test_point_16_the_library_syncs_with_its_remote(unstarted, model, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "SYNC_SECONDS", 0.05)
    sage, remote, clone = unstarted, str(tmp_path / "remote"), tmp_path / "clone"
    sage.git("init", "-q", "--bare", "-b", "main", remote)
    commit = sage.commit("a.md", "Ours.")
    await sage.start(library={"path": "library", "servers": [sage.server.id], "remote": remote})
    await until(lambda: commit in sage.git("ls-remote", remote))
    sage.git("clone", "-q", remote, str(clone))
    sage.git("mv", "a.md", "b.md", cwd=clone)
    sage.git("commit", "-qm", "Move it", cwd=clone)
    sage.git("push", "-q", cwd=clone)
    await until(lambda: (sage.library / "b.md").exists())
    assert f"commit {sage.git('rev-parse', 'HEAD', cwd=clone)[:8]}" in (await sage.ask("/status"))[1]
