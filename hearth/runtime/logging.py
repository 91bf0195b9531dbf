"""Logging to standard error: readable on a terminal, JSON lines elsewhere."""

import logging
import sys
import textwrap

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


def set_up_logs(process: str) -> None:
    """Send structlog's and the libraries' records to standard error, each marked with this process's type."""

    def add_process(_logger: WrappedLogger, _method: str, record: EventDict) -> EventDict:
        record.setdefault("process", process)
        return record

    on_terminal = sys.stderr.isatty()
    describe: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("%H:%M:%S" if on_terminal else "iso", utc=not on_terminal),
        add_process,
        # Plain tracebacks: the richer ones show local variables, which hold passwords and messages.
        structlog.processors.format_exc_info,
    ]
    console = structlog.dev.ConsoleRenderer(repr_native_str=True, exception_formatter=structlog.dev.plain_traceback)
    render: list[Processor] = [_escape, console] if on_terminal else [structlog.processors.JSONRenderer()]
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=describe,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *render],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.INFO, force=True)
    logging.captureWarnings(True)
    structlog.configure(
        processors=[*describe, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        cache_logger_on_first_use=True,
    )


def _escape(_logger: WrappedLogger, _method: str, record: EventDict) -> EventDict:
    """Keep users' text from steering the terminal or passing for a line of the log. Other values go through `repr`."""
    record["event"] = _printable(str(record["event"]))
    if "exception" in record:
        lines = map(_printable, record["exception"].split("\n"))
        record["exception"] = textwrap.indent("\n".join(lines), "    ")
    return record


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
