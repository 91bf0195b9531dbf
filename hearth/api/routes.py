"""Every route under /api."""

from hearth.api import auth, batched, operator, status
from hearth.api.route import Route
from hearth.core.accounts import accounts, blocks, suspension, tokens
from hearth.core.messages import conversations, history, inbox, messages, reactions, search
from hearth.core.servers import bans, channel_access, channels, members, roles, servers
from hearth.dashboard import directory, overview

ROUTES: dict[str, list[Route]] = {
    "Accounts": [
        Route("POST", "/auth/signup", auth.sign_up, creates=True, open_to="anyone"),
        Route("POST", "/auth/signin", auth.sign_in, open_to="anyone"),
        Route("POST", "/auth/signout", auth.sign_out),
        Route("GET", "/me", accounts.me),
        Route("PUT", "/me/password", auth.change_password),
        Route("POST", "/me/delete", auth.delete_account),
        Route("GET", "/blocks", blocks.list_blocks),
        Route("PUT", "/blocks/<account_id>", blocks.block),
        Route("DELETE", "/blocks/<account_id>", blocks.unblock),
    ],
    "Servers": [
        Route("GET", "/servers", servers.list_servers),
        Route("POST", "/servers", servers.create, creates=True),
        Route("GET", "/servers/<server_id>", servers.get),
        Route("PATCH", "/servers/<server_id>", servers.update),
        Route("DELETE", "/servers/<server_id>", servers.delete),
        Route("PUT", "/servers/<server_id>/view", servers.set_view),
        Route("GET", "/servers/<server_id>/invite", servers.invite),
        Route("POST", "/servers/<server_id>/invite", servers.replace_invite),
    ],
    "Members": [
        Route("GET", "/invites/<code>", auth.invitation, open_to="anyone"),
        Route("POST", "/servers/join", auth.join),
        Route("POST", "/servers/<server_id>/leave", members.leave),
        Route("GET", "/servers/<server_id>/members", members.list_members),
        Route("DELETE", "/servers/<server_id>/members/<account_id>", members.remove),
        Route("GET", "/servers/<server_id>/bans", bans.list_bans),
        Route("PUT", "/servers/<server_id>/bans/<account_id>", bans.ban),
        Route("DELETE", "/servers/<server_id>/bans/<account_id>", bans.unban),
    ],
    "Roles": [
        Route("GET", "/servers/<server_id>/roles", roles.list_roles),
        Route("POST", "/servers/<server_id>/roles", roles.create, creates=True),
        Route("PATCH", "/servers/<server_id>/roles/<role_id>", roles.update),
        Route("DELETE", "/servers/<server_id>/roles/<role_id>", roles.delete),
        Route("PUT", "/servers/<server_id>/members/<account_id>/roles/<role_id>", roles.give),
        Route("DELETE", "/servers/<server_id>/members/<account_id>/roles/<role_id>", roles.take),
    ],
    "Channels": [
        Route("GET", "/channels", channels.list_all),
        Route("GET", "/servers/<server_id>/channels", channels.list_channels),
        Route("POST", "/servers/<server_id>/channels", channels.create, creates=True),
        Route("PATCH", "/channels/<channel_id>", channels.rename),
        Route("DELETE", "/channels/<channel_id>", channels.delete),
        Route("GET", "/channels/<channel_id>/access", channel_access.get),
        Route("POST", "/channels/<channel_id>/members", channel_access.add_member),
        Route("DELETE", "/channels/<channel_id>/members/<account_id>", channel_access.remove_member),
        Route("PUT", "/channels/<channel_id>/roles/<role_id>", channel_access.add_role),
        Route("DELETE", "/channels/<channel_id>/roles/<role_id>", channel_access.remove_role),
        Route("GET", "/channels/<channel_id>/overrides", channel_access.list_overrides),
        Route("PUT", "/channels/<channel_id>/overrides/<target>", channel_access.set_override),
        Route("POST", "/channels/<channel_id>/read", batched.read_channel, batched=True),
    ],
    "Conversations": [
        Route("GET", "/conversations", conversations.list_conversations),
        Route("POST", "/conversations", conversations.start),
        Route("POST", "/conversations/<conversation_id>/read", batched.read_conversation, batched=True),
    ],
    "Messages": [
        Route("GET", "/channels/<channel_id>/messages", history.of_channel),
        Route("POST", "/channels/<channel_id>/messages", batched.send_to_channel, creates=True, batched=True),
        Route("GET", "/conversations/<conversation_id>/messages", history.of_conversation),
        Route(
            "POST",
            "/conversations/<conversation_id>/messages",
            batched.send_to_conversation,
            creates=True,
            batched=True,
        ),
        Route("GET", "/messages/<message_id>/replies", history.of_thread),
        Route("POST", "/messages/<message_id>/replies", batched.reply, creates=True, batched=True),
        Route("GET", "/servers/<server_id>/messages", history.of_server),
        Route("GET", "/messages/<message_id>", history.get),
        Route("PATCH", "/messages/<message_id>", messages.edit),
        Route("DELETE", "/messages/<message_id>", messages.delete),
        Route("PUT", "/messages/<message_id>/reactions/<emoji>", reactions.add),
        Route("DELETE", "/messages/<message_id>/reactions/<emoji>", reactions.remove),
        Route("GET", "/search", search.search),
        Route("GET", "/notifications", inbox.list_notifications),
        Route("POST", "/notifications/read", inbox.mark_all_read),
    ],
    "Tokens": [
        Route("GET", "/tokens", tokens.list_tokens),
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
