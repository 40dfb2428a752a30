import type { Config } from "../config/schema.js";
import type { Permission } from "../config/settings.js";
import type { Plugin } from "../contracts/plugin.js";
import type { UsageError } from "../errors.js";
import type { Repository } from "../git/repository.js";
import type { Environment } from "../process/run.js";
import type { Secret } from "../secrets/redactor.js";
import type { BacklogSource } from "./backlog.js";

/** What the kernel starts from. The config is valid, and the user has allowed all that it asks for. */
export interface LoadedProject {
  /** The top of the repository, or the current folder outside one. */
  root: string;
  /** The folder that the config and the backlog belong to. */
  home: string;
  /** The repository, or why there is none. */
  repository: Repository | UsageError;
  /** The commit that the user trusts, where that isn't the target branch's. */
  base?: string;
  config: Config;
  /** All that the config does outside the sandbox. */
  permissions: Permission[];
  /** The plugins to apply, in order, each with its checked options. */
  plugins: { plugin: Plugin; options: unknown }[];
  env: Environment;
  /** The values to redact, besides those that plugins declare. */
  secrets: Secret[];
  backlog: BacklogSource;
}
