"""`hearth doctor`: what would keep Hearth from running, or from keeping its promises."""

from collections.abc import Iterator

from hearth.doctor import addresses, database, machine
from hearth.doctor.finding import Finding
from hearth.serve.storage import Storage
from hearth.settings import CannotStart, load_settings


def examine() -> Iterator[tuple[str, Finding]]:
    """Each subject and what was found about it, as soon as that is known."""
    try:
        settings = load_settings()
    except CannotStart as refusal:
        yield "Settings", Finding("FAULT", str(refusal))
        return
    yield "Settings", machine.variables(settings)
    storage = Storage(settings)
    findings, reserve_mb = database.examine(storage, settings)
    yield from findings
    if folder := settings.disk_folder or storage.folder:
        yield "Disk", machine.disk(folder, settings, reserve_mb)
    yield "Open files", machine.file_limit()
    yield "Web app", machine.web_app()
    port = addresses.port(settings)
    yield "Port", port
    yield "Public URL", addresses.public_url(settings, is_running=port.verdict == "ok")
