import type { Environment, Tree } from "forge-agent";

/** Where a toolchain finds its package managers' settings. It reads them outside the sandbox. */
export interface SettingsSources {
  /** The user's variables, tokens included, but no provider's key. */
  env: Environment;
  home: string;
  /** Each of the toolchain's projects: its files in the base, and its folder in the user's checkout. */
  projects: {
    tree: Tree;
    checkout: string;
    /** A file of the user's own in that folder. Empty where it is absent, or git tracks it. */
    readUntracked(path: string): Promise<string>;
  }[];
  /** The top of the checkout. */
  checkout: string;
}

/** Forge adds these headers to downloads from below `url`, outside the sandbox. */
export interface RegistryCredential {
  url: string;
  headers: Record<string, string>;
  /** Paths below `url` that would show or manage the credential. */
  except?: string[];
  /** The project's own files chose `url`, so a stranger's repository could have it sent anywhere. */
  chosenByProject?: boolean;
  /** The variables that held it. */
  variables?: string[];
}

/** A sandbox's own home folder and network. */
export interface SandboxPlace {
  home: string;
  /** Its variables so far, which hold no credential. */
  env: Environment;
  /** Where set, the only way out. Most tools find it in HTTPS_PROXY. */
  proxy?: URL;
  /** Where set, a PEM file of the certificates to trust. Most tools find it in SSL_CERT_FILE. */
  certificates?: string;
}

/** The files, links and variables that stand in for the user's package manager settings in a sandbox. */
export interface SandboxSettings {
  /** By path in the sandbox's home. They hold no credential. */
  files?: Record<string, string | Buffer>;
  /** From a path in the sandbox's home to a folder of the user's, which is read-only. */
  links?: Record<string, string>;
  /** Paths in the sandbox's home that are kept as `caches` are, but that no two worktrees may share. */
  worktreeCaches?: string[];
  /** Undefined removes a variable. */
  env?: Record<string, string | undefined>;
}

/** What a sandbox needs of the user's package managers, which it gets in place of their own settings and caches. */
export interface PackageSettings {
  /** The URLs of the registries that the user's settings name, and of those that the project's files do. */
  registries: string[];
  projectRegistries?: string[];
  credentials: RegistryCredential[];
  /** Settings files outside the home folder that hold a credential, each with its text less that. */
  replaced?: Record<string, string>;
  /** Dependencies that are borrowed from the user. */
  readable?: string[];
  /** Fetches one small package in an empty folder. Forge learns the default registries from where it connects. */
  probe?: string;
  forSandbox(place: SandboxPlace): SandboxSettings;
}
