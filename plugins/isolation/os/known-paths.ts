import { allLanguages, type Language } from "#syntax";

const under = (folder: string, names: string) => names.split(/\s+/).map((name) => `${folder}${name}`);

/** Of the machine, only these are readable unless PATH, a variable or the config leads elsewhere. */
export const SYSTEM_FOLDERS = [
  ...under("/", "usr bin sbin lib lib32 lib64 libx32 etc sys opt nix gnu snap"),
  ...under("/var/lib/", "dpkg rpm alternatives ca-certificates gems ghc texmf snapd/snap"),
  "/var/cache/fontconfig",
  ...under("/", "System Library Applications private/var/db private/var/select"),
];

/** Each sandbox provides these in its own way. */
export const KERNEL_FOLDERS = ["/dev", "/proc"];

/** System folders in which people also keep projects and deployed applications. */
export const PROJECT_PARENTS = ["/opt", "/usr/src", "/usr/local/src"];

/** Folders that unrelated programs and projects share. A path into one opens only its own subfolder. */
export const SHARED_FOLDERS = [...PROJECT_PARENTS, ...under("/", "srv var var/lib var/cache var/www workspaces")];

export const MISE_CONFIG = ".config/mise/config.toml";

/** Where a version manager keeps its installations. */
export const NESTED_INSTALLATIONS = under(
  "",
  "versions/* versions/*/envs/* versions/node/* envs/* installs/*/* node-versions/*/* tools/image/*/*",
);

/** The paths that the languages list in `hostPaths`, whether or not their plugins are enabled. */
const fromLanguages = (kind: keyof NonNullable<Language["hostPaths"]>): string[] =>
  allLanguages().flatMap(({ hostPaths }) => hostPaths?.[kind] ?? []);

/** Where people put tokens inside an installation. */
export const installationSettings = (): string[] => fromLanguages("installationSettings");

/** What stays readable of a home folder, besides whatever PATH, a variable or the config leads to: programs, and no settings. */
export const homeTools = (): string[] => [
  ...under(".", "asdf nix-profile linuxbrew pixi proto tool-versions local/bin local/lib"),
  ...under(".local/", "share/mise state/mise state/nix"),
  MISE_CONFIG,
  ...under(".cache/", "ms-playwright puppeteer Cypress"),
  ...under("Library/", "Developer Caches/ms-playwright"),
  // For languages that only the custom toolchain runs.
  ...under(".", "rbenv rvm gem dotnet"),
  ...fromLanguages("tools"),
];

/** Unreadable even inside a folder that is readable. Only naming one in `project.sandbox` opens it. */
export const homeCredentials = (): string[] => [
  ...under(
    ".",
    "aws azure ssh kube docker gnupg netrc git-credentials gitconfig pgpass password-store vault-token env",
  ),
  ...under(".", "bashrc bash_profile profile zshrc zshenv zprofile bash_history zsh_history"),
  ...under(".", "claude claude.json codex gemini gem/credentials"),
  ...under(".config/", "gh gcloud git/config git/credentials opencode"),
  ...under(".local/share/", "keyrings opencode"),
  "Library/Keychains",
  ...fromLanguages("credentials"),
];

/** These matter if Forge runs as root. */
export const SYSTEM_CREDENTIALS = under("/etc/", "shadow shadow- gshadow gshadow- ssh ssl/private pki/tls/private");

/** Folders of a home that many programs share. A path into one opens only its own subfolder. */
export const HOME_SHARED_FOLDERS = [".config", ".cache", ".local", ".local/share", ".local/state", "Library"];

/** Where daemons and agents listen. A socket can be used even through a read-only mount, so these are left out whole. */
export const SOCKET_FOLDERS = ["/tmp", "/var/tmp", "/run", "/var/run", "/var/snap"];

/** Where other people's files and other disks are. */
export const PERSONAL_FOLDERS = ["/home", "/root", "/Users", "/mnt", "/media", "/Volumes"];

/** What the system itself keeps in those. */
export const REQUIRED_SYSTEM_PATHS = ["/etc/resolv.conf", "/run/current-system", "/run/opengl-driver"];
