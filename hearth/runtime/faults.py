"""What a caller is told when its request ends in an exception."""

import structlog

from hearth.models.errors import Fault, Refusal

logger = structlog.get_logger()


def refusal_for(error: Exception, event: str, **context: object) -> Refusal:
    """A refusal stays as it is. Anything else is logged as `event`, and becomes a 500 that leaks no detail."""
    if isinstance(error, Refusal):
        return error
    logger.error(event, exc_info=error, **context)
    return Fault("Something went wrong on our side; please try again.")
