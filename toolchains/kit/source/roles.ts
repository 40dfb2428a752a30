import type { Role } from "forge-agent";
import type { Dialect } from "./dialect.js";

export type Roles = ReadonlyMap<string, Role>;

export const withRoles = (dialect: Dialect, roles?: Roles): Dialect => ({
  ...dialect,
  roleOf: (path) => roles?.get(path) ?? dialect.roleOf(path),
});
