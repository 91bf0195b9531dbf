"""One run of an import.

A long transaction would keep Postgres from reusing dead rows, and so slow every send. So the messages of new channels
are committed a few at a time, while those channels don't exist and nobody can see them. If the run ends there, they
are purged as a deleted channel's are. Only what goes into channels that are in use waits for the last transaction.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import trio

from hearth.core.access.transactions import Chore, committing
from hearth.core.messages import purging
from hearth.core.search import chunks, segments
from hearth.core.servers import imports
from hearth.db.connection import SILENT_SECONDS, DbConnection
from hearth.importing import plan as planning
from hearth.importing import publishing, writing
from hearth.importing.export import Export
from hearth.importing.plan import NO_KEY, Plan
from hearth.importing.report import Kept, LeftOut, Progress, Report
from hearth.importing.selection import Selection
from hearth.importing.writing import Composer, Rows
from hearth.models.base import MAX_ID
from hearth.models.shapes import Account
from hearth.runtime.tasks import in_portions

THREADS_AT_ONCE = 500
POLL_SECONDS = 0.1


@dataclass
class Options:
    owner: Account
    server_name: str | None
    is_dry_run: bool
    progress: Progress
    require_room: Callable[[], None]
    """Refuses if the disk is nearly full."""


async def run(db: DbConnection, export: Export, options: Options) -> Report:
    """The connection holds the run's locks, so it must be closed after a failure."""
    if not options.is_dry_run:
        await _wait_for_turn(db, options.progress)
    plan = await planning.find_server(db, export, options.owner, options.server_name)
    if not options.is_dry_run:
        await imports.keep_accounts_still(db, plan.import_id)
    await planning.place_channels(db, plan)
    left_out, selection = export.count_left_out(), Selection(plan)
    await selection.make(db)
    await planning.place_people(db, plan, selection.people())

    report = _report_of(plan, options)
    report.left_out.update(left_out)
    report.left_out.update(selection.left_out)
    with options.progress("Counting" if options.is_dry_run else "Writing", selection.size) as advance:
        work = _Run(db, plan, selection, report, options, advance)
        await (work.count() if options.is_dry_run else work.write())
    await imports.release_locks(db)
    return report


async def _wait_for_turn(db: DbConnection, progress: Progress) -> None:
    """One import runs at a time. It also waits for deleted messages to go, since it may need their ids."""
    if not await imports.take_turn(db):
        with progress("Waiting for another import", 1):
            while not await imports.take_turn(db):  # noqa: ASYNC110 - it is another process
                await trio.sleep(POLL_SECONDS)
    await imports.discard_abandoned(db)
    if await purging.is_pending(db):
        with progress("Clearing deleted messages", 1):
            while await purging.is_pending(db):
                if not await purging.purge_some(db):
                    await trio.sleep(POLL_SECONDS)


def _report_of(plan: Plan, options: Options) -> Report:
    report = Report(plan.server_id, plan.server_name, plan.owner.username, plan.is_top_up, options.is_dry_run)
    new = [target for key, target in plan.channels.items() if target.is_new and key != NO_KEY]
    report.private = [target.name for target in new if target.source.private]
    report.renamed = [(target.source.name, target.name) for target in new if target.name != target.source.name]
    report.other_files = plan.export.other_files
    report.kept.update({Kept.CHANNELS: len(new), Kept.PRIVATE: len(report.private)})
    report.kept.update(Kept.BOTS if person.is_bot else Kept.PEOPLE for person in plan.new_people.values())
    report.left_out.update({LeftOut.EMPTY_CHANNELS: plan.empty_channels, LeftOut.FILES: len(report.other_files)})
    return report


@dataclass
class _Run:
    db: DbConnection
    plan: Plan
    selection: Selection
    report: Report
    options: Options
    advance: Callable[[int], object]
    id: int = 0

    async def count(self) -> None:
        await self._compose(list(self.plan.channels), take=None)

    async def write(self) -> None:
        db, plan = self.db, self.plan
        new_keys, old_keys = plan.channel_keys(are_new=True), plan.channel_keys(are_new=False)
        self.id = await imports.begin_run(db, plan.server_id, [plan.channels[key].id for key in new_keys])
        unseen = await self._compose(new_keys, self._commit)
        await self._settle(unseen.parent_ids)

        async with committing(db) as effects:
            # Sorting may take a while, and no lock is held yet.
            await db.execute("set local idle_in_transaction_session_timeout = '10min'")
            live = await self._compose(old_keys, self._store)
            await self._settle(live.parent_ids)
            await db.execute(f"set local idle_in_transaction_session_timeout = '{SILENT_SECONDS}s'")
            # A new server's messages came in the order of their ids, so whatever is indexed of them is right.
            oldest_id = min(unseen.oldest_id, live.oldest_id) if plan.is_top_up else MAX_ID
            await segments.forget_from(db, plan.server_id, oldest_id)

            await publishing.lock(db, plan)
            old_parent_ids = sorted(live.old_parent_ids)
            if live.oldest_id < MAX_ID:
                await publishing.mark_read(db, plan.server_id, [plan.channels[k].id for k in old_keys] + old_parent_ids)
            await self._settle(old_parent_ids)
            await chunks.cut_again_from(db, plan.server_id, oldest_id)
            await publishing.publish(Chore(db, effects), plan, has_messages=self.selection.size > 0)
            await imports.finish_run(db, self.id)

    async def _compose(self, channel_keys: list[str], take: Callable[[Rows], Awaitable[None]] | None) -> Composer:
        composer = Composer(self.plan, self.selection, self.report)
        for posts in self.selection.in_order(channel_keys):
            rows = await composer.compose(self.db, posts)
            if take:
                await take(rows)
            self.report.kept[Kept.MESSAGES] += sum(post.author is not None for post in posts)
            self.report.kept[Kept.REACTIONS] += len(rows.reactions)
            self.advance(len(posts))
        return composer

    async def _store(self, rows: Rows) -> None:
        self.options.require_room()
        await writing.store(self.db, self.id, rows)

    async def _commit(self, rows: Rows) -> None:
        async with self.db.transaction():
            await self._store(rows)

    async def _settle(self, parent_ids: Sequence[int]) -> None:
        async for some in in_portions(list(parent_ids), THREADS_AT_ONCE):
            if not await writing.settle_threads(self.db, some):
                raise publishing.changed_meanwhile()
