// The types of `forge-agent`: the kernel's, with the services and toolchain members that the built-in plugins add.

export * from "../../kernel/index.js";
export type { CheckedFile, CheckModule, CheckTools, PerFileCheckModule } from "./check.js";
export type { PreparedSite, SitePlan } from "./isolation.js";
export type { PackageSettings, SettingsSources } from "./package-settings.js";
export type { RecipeRules } from "./recipe.js";
export type * from "./services.js";
export type { Formatter, Linter, ShellCommands } from "./toolchain.js";
export type { Tripwire } from "./toolchain-source.js";
