/**
 * What the first screen doesn't wait for. A dialog that takes typed text straight after one click or key isn't here,
 * so that no keystroke is lost. One that opens from a menu may be, since it arrives with the menu.
 */
export { Bans, BlockedAccounts, Timeouts } from "./dialogs/AccountLists";
export { ChangePassword, DeleteAccount, DisplayName, Shortcuts } from "./dialogs/account";
export { ChannelPermissions } from "./dialogs/ChannelPermissions";
export { InviteDialog } from "./dialogs/InviteDialog";
export { SignIns } from "./dialogs/SignIns";
export { Webhooks } from "./dialogs/Webhooks";
export { AuditLog } from "./panels/AuditLog";
export { FollowedThreads } from "./panels/FollowedThreads";
export { InboxPanel } from "./panels/InboxPanel";
export { Pins } from "./panels/Pins";
export { ReportQueue } from "./panels/ReportQueue";
export { SearchResults } from "./panels/SearchResults";
export { MenuCheckbox, MenuItem, MenuPopup } from "./ui/MenuPopup";
