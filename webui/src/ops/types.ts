import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type AccountDetail = Schemas["AccountDetail"];
export type AccountList = Schemas["AccountList"];
export type Actor = Schemas["Actor"];
export type Connections = Schemas["Connections"];
export type CreatedAgent = Schemas["CreatedAgent"];
export type Disconnect = Schemas["Disconnect"];
export type IssuedToken = Schemas["IssuedToken"];
export type OpenConnection = Schemas["OpenConnection"];
export type Overview = Schemas["Overview"];
export type Point = Schemas["Point"];
export type Process = Schemas["Process"];
export type Reason = Disconnect["reason"];
