"""The one permission check, for chat, the command line, tools, model calls and schedules."""

from hearth.resident.policy.profile import Grant, Profile, Tier


class Declined(Exception):
    """The agent refuses, or is unable, to do something. The message is a sentence for whoever asked."""


def permit(profile: Profile, account_id: int, tier: Tier) -> Grant:
    grant = next((grant for grant in profile.settings.grants if grant.account == account_id), None)
    if profile.problem:
        raise Declined("My profile has a mistake in it, so I can't work until it is mended.")
    if grant is None:
        raise Declined(f"You have no grant: ask whoever runs me to add account {account_id} to my profile.")
    if grant.ended:
        raise Declined(f"The grant of account {account_id} ended on {grant.until}.")
    if tier == "change" and grant.tier != "change":
        raise Declined(f"That is a change, and account {account_id} may only read.")
    return grant
