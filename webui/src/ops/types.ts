import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type AccountDetail = Schemas["AccountDetail"];
export type AccountList = Schemas["AccountList"];
export type Actor = Schemas["Actor"];
export type Connections = Schemas["Connections"];
export type CreatedAgent = Schemas["CreatedAgent"];
export type Disconnect = Schemas["Disconnect"];
export type DisconnectPage = Schemas["Disconnects"];
export type IssuedToken = Schemas["IssuedToken"];
export type OfflineAgentList = Schemas["OfflineAgents"];
export type OpenConnection = Schemas["OpenConnection"];
export type Overview = Schemas["Overview"];
export type PasswordLink = Schemas["PasswordLink"];
export type Point = Schemas["Point"];
export type Process = Schemas["Process"];
export type Restart = Schemas["Restart"];
export type Token = Schemas["Token"];
export type Reason = Disconnect["reason"];
export type Cause = NonNullable<Disconnect["cause"]>;
