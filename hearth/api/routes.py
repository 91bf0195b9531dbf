"""Every route under /api. Accounts' reads are listed in `hearth/ingress/reads.py`, since the socket serves them too."""

from hearth.api import auth, banning, batched, operator, profile, status
from hearth.api.route import Route
from hearth.api.webhooks.routes import create as create_webhook
from hearth.core.accounts import attaching, blocks, sign_ins, suspension, tokens
from hearth.core.messages import conversations, inbox
from hearth.core.servers import bans, channel_access, channels, members, roles, servers, timeouts, webhooks
from hearth.dashboard import directory, overview, records
from hearth.ingress.reads import READS

_READ_NAMES = {"/search": "searchSearch", "/search/words": "searchWords"}


def _reads(tag: str) -> list[Route]:
    return [Route("GET", path, action, name=_READ_NAMES.get(path, "")) for path, action in READS[tag].items()]


ROUTES: dict[str, list[Route]] = {
    "Accounts": [
        Route("POST", "/auth/signup", auth.sign_up, creates=True, open_to="anyone"),
        Route("POST", "/auth/signin", auth.sign_in, open_to="anyone"),
        Route("POST", "/auth/signout", auth.sign_out),
        Route("POST", "/auth/password-link", auth.check_link, open_to="anyone"),
        Route("POST", "/auth/reset-password", auth.reset_password, open_to="anyone"),
        *_reads("Accounts"),
        Route("PATCH", "/me", profile.update_account),
        Route("PUT", "/me/password", auth.change_password),
        Route("POST", "/me/attach", attaching.attach),
        Route("POST", "/me/delete", auth.delete_account),
        Route("DELETE", "/me/sign-ins", sign_ins.end_others),
        Route("DELETE", "/me/sign-ins/<sign_in_id>", sign_ins.end),
        Route("PUT", "/blocks/<account_id>", blocks.block),
        Route("DELETE", "/blocks/<account_id>", blocks.unblock),
    ],
    "Servers": [
        *_reads("Servers"),
        Route("POST", "/servers", servers.create, creates=True),
        Route("PATCH", "/servers/<server_id>", servers.update),
        Route("DELETE", "/servers/<server_id>", servers.delete),
        Route("PUT", "/servers/<server_id>/view", servers.set_view),
        Route("POST", "/servers/<server_id>/invite", servers.replace_invite),
    ],
    "Members": [
        Route("GET", "/invites/<code>", auth.invitation, open_to="anyone"),
        Route("POST", "/servers/join", auth.join, batched=True),
        Route("POST", "/servers/<server_id>/leave", batched.leave, batched=True, name="membersLeave"),
        *_reads("Members"),
        Route("DELETE", "/servers/<server_id>/members/<account_id>", members.remove),
    ],
    "Moderation": [
        *_reads("Moderation"),
        Route("PUT", "/servers/<server_id>/bans/<account_id>", banning.ban, batched=True, name="bansBan"),
        Route("DELETE", "/servers/<server_id>/bans/<account_id>", bans.unban),
        Route("PUT", "/servers/<server_id>/members/<account_id>/timeout", timeouts.impose),
        Route("DELETE", "/servers/<server_id>/members/<account_id>/timeout", timeouts.lift),
        Route("POST", "/messages/<message_id>/reports", batched.report, batched=True),
        Route("DELETE", "/messages/<message_id>/reports", batched.dismiss, batched=True),
    ],
    "Roles": [
        *_reads("Roles"),
        Route("POST", "/servers/<server_id>/roles", roles.create, creates=True),
        Route("PATCH", "/servers/<server_id>/roles/<role_id>", roles.update),
        Route("DELETE", "/servers/<server_id>/roles/<role_id>", roles.delete),
        Route("PUT", "/servers/<server_id>/members/<account_id>/roles/<role_id>", roles.give),
        Route("DELETE", "/servers/<server_id>/members/<account_id>/roles/<role_id>", roles.take),
    ],
    "Channels": [
        *_reads("Channels"),
        Route("POST", "/servers/<server_id>/channels", channels.create, creates=True),
        Route("PATCH", "/channels/<channel_id>", channels.update, name="channelsRename"),
        Route("DELETE", "/channels/<channel_id>", channels.delete),
        Route("POST", "/channels/<channel_id>/members", channel_access.add_member),
        Route("DELETE", "/channels/<channel_id>/members/<account_id>", channel_access.remove_member),
        Route("PUT", "/channels/<channel_id>/roles/<role_id>", channel_access.add_role),
        Route("DELETE", "/channels/<channel_id>/roles/<role_id>", channel_access.remove_role),
        Route("PUT", "/channels/<channel_id>/overrides/<target>", channel_access.set_override),
        Route("POST", "/channels/<channel_id>/read", batched.read_channel, batched=True),
        Route("PUT", "/channels/<channel_id>/mute", batched.mute, batched=True),
        Route("DELETE", "/channels/<channel_id>/mute", batched.unmute, batched=True),
    ],
    "Conversations": [
        *_reads("Conversations"),
        Route("POST", "/conversations", conversations.start),
        Route("POST", "/conversations/<conversation_id>/read", batched.read_conversation, batched=True),
    ],
    "Messages": [
        *_reads("Messages"),
        Route("POST", "/channels/<channel_id>/messages", batched.send_to_channel, creates=True, batched=True),
        Route(
            "POST",
            "/conversations/<conversation_id>/messages",
            batched.send_to_conversation,
            creates=True,
            batched=True,
        ),
        Route("POST", "/messages/<message_id>/replies", batched.reply, creates=True, batched=True),
        Route("PATCH", "/messages/<message_id>", batched.edit, batched=True, name="messagesEdit"),
        Route("DELETE", "/messages/<message_id>", batched.delete, batched=True, name="messagesDelete"),
        Route("PUT", "/messages/<message_id>/reactions/<emoji>", batched.react, batched=True, name="reactionsAdd"),
        Route(
            "DELETE", "/messages/<message_id>/reactions/<emoji>", batched.unreact, batched=True, name="reactionsRemove"
        ),
        Route("PUT", "/messages/<message_id>/pin", batched.pin, batched=True),
        Route("DELETE", "/messages/<message_id>/pin", batched.unpin, batched=True),
        Route("POST", "/notifications/read", inbox.mark_all_read),
    ],
    "Threads": [
        *_reads("Threads"),
        Route("PUT", "/messages/<message_id>/follow", batched.follow, batched=True),
        Route("DELETE", "/messages/<message_id>/follow", batched.unfollow, batched=True),
        Route("POST", "/messages/<message_id>/read", batched.read_thread, batched=True),
    ],
    "Agents": [
        *_reads("Agents"),
        Route("PUT", "/me/commands", profile.declare_commands),
        Route("POST", "/messages/<message_id>/actions/<action_id>", batched.press, batched=True),
    ],
    "Webhooks": [
        *_reads("Webhooks"),
        Route("POST", "/channels/<channel_id>/webhooks", create_webhook, creates=True, name="webhooksCreate"),
        Route("DELETE", "/webhooks/<webhook_id>", webhooks.revoke),
    ],
    "Tokens": [
        *_reads("Tokens"),
        Route("POST", "/tokens", tokens.create, creates=True),
        Route("PATCH", "/tokens/<token_id>", tokens.update),
        Route("DELETE", "/tokens/<token_id>", tokens.revoke),
    ],
    "Operator": [
        Route("POST", "/agents", tokens.create_agent, creates=True, open_to="operator"),
        Route("POST", "/agents/<agent_id>/tokens", tokens.recover, creates=True, open_to="operator"),
        Route("GET", "/agents/<agent_id>/tokens", tokens.list_for_operator, open_to="operator"),
        Route("DELETE", "/agents/<agent_id>/tokens/<token_id>", tokens.revoke_for_operator, open_to="operator"),
        Route("GET", "/operator/overview", overview.get, open_to="operator"),
        Route("GET", "/operator/connections", operator.list_connections, open_to="operator"),
        Route("DELETE", "/operator/connections/<connection_id>", operator.disconnect, open_to="operator"),
        Route("GET", "/operator/disconnects", records.list_disconnects, open_to="operator"),
        Route("GET", "/operator/offline-agents", operator.offline_agents, open_to="operator"),
        Route("GET", "/operator/accounts", directory.find, open_to="operator"),
        Route("GET", "/operator/accounts/<account_id>", operator.account, open_to="operator"),
        Route("PUT", "/operator/accounts/<account_id>/suspension", suspension.suspend, open_to="operator"),
        Route("DELETE", "/operator/accounts/<account_id>/suspension", suspension.restore, open_to="operator"),
        Route(
            "POST", "/operator/accounts/<account_id>/password-link", auth.issue_link, creates=True, open_to="operator"
        ),
    ],
    "Hearth": [
        Route("GET", "/health", status.health, open_to="anyone"),
        Route("GET", "/about", status.about, open_to="anyone"),
    ],
}
