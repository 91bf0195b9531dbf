"""`/status`. It leaves out the library and the schedules that the place's readers may not know of."""

from datetime import UTC, datetime

from hearth.resident.commands.invocation import Invocation
from hearth.resident.model.budget import is_spent, spent
from hearth.resident.policy.visibility import top_of


async def status(invocation: Invocation) -> str:
    resident, settings = invocation.resident, invocation.resident.profile.settings
    limits, (tokens, dollars) = settings.limits, spent(resident)
    models = invocation.live.runner.model_names if invocation.live else [choice.name for choice in settings.models]
    lines = [f"Model: {', then '.join(models)}"]
    subjects = ["sending", *(f"model {name}" for name in models)]
    if library := resident.library_for(invocation.place):
        notes = await resident.notes_for(invocation.place)
        commit = f"commit {library.head.decode()[:8]}" if library.head else "no commit yet"
        synced = resident.store.mark("synced")
        when = f"{datetime.fromtimestamp(synced, UTC):%Y-%m-%d %H:%M} UTC" if synced else "never"
        lines.append(f"Library: {len(notes)} notes, {commit}, last sync {when}")
        subjects.append("library")
    else:
        lines.append("Library: none here")
    for schedule in settings.schedules:
        channel = await resident.visibility.channel(schedule.channel)
        if channel and await resident.visibility.may_read(invocation.place, top_of(channel)):
            coming = schedule.next_after(datetime.now(UTC).timestamp())
            lines.append(f"Schedule {schedule.name}: #{channel.name}, next {coming:%Y-%m-%d %H:%M} {schedule.timezone}")
            subjects.append(f"schedule {schedule.name}")
    money = f"${dollars:.2f} of ${limits.dollars_per_day:.2f}"
    lines.append(f"Last 24 hours: {money}, {tokens:,} of {limits.tokens_per_day:,} tokens")
    others = limits.model_dump(exclude={"dollars_per_day", "tokens_per_day"})
    lines.append("Limits: " + ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in others.items()))
    problems = [resident.problems[subject] for subject in subjects if subject in resident.problems]
    if is_spent(resident):
        problems.append("The spending cap is reached.")
    return "\n".join([*lines, f"Problems: {' '.join(problems) or 'none'}"])
