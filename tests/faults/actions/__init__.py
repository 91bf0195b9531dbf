"""Everything that people and agents do. They act on what they last heard, which may be stale, so races occur."""

from tests.faults.actions.agents import AgentActions
from tests.faults.actions.choosing import WEIGHTS
from tests.faults.actions.credentials import CredentialActions
from tests.faults.actions.looking import LookingActions
from tests.faults.actions.moderation import ModerationActions
from tests.faults.actions.preferences import PreferenceActions
from tests.faults.actions.signals import SignalActions

__all__ = ["WEIGHTS", "Turn"]


class Turn(AgentActions, CredentialActions, LookingActions, ModerationActions, PreferenceActions, SignalActions):
    """One account's next action."""
