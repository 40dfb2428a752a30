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

/** Folders that unrelated programs and projects share. A path into one opens only its own corner. */
export const SHARED_FOLDERS = [...PROJECT_PARENTS, ...under("/", "srv var var/lib var/cache var/www workspaces")];

export const MISE_CONFIG = ".config/mise/config.toml";

/** Where a version manager keeps its installations. */
export const NESTED_INSTALLATIONS = under(
  "",
  "versions/* versions/*/envs/* versions/node/* envs/* installs/*/* node-versions/*/* tools/image/*/*",
);

/** Where people put tokens inside an installation. */
export const INSTALLATION_SETTINGS = under(
  "",
  "etc/npmrc pip.conf .condarc conda-meta/state bin/preactivate bin/postactivate",
);

/** What stays readable of a home folder, besides whatever PATH, a variable or the config leads to: programs, and no settings. */
export const HOME_TOOLS = [
  ...under(".", "asdf nix-profile linuxbrew pixi proto tool-versions"),
  ...under(".", "pyenv python-version rye conda/envs mamba/envs local/bin local/lib local/pipx"),
  ...under(".", "nvm volta fnm nodenv bun/bin bun/install/global deno/bin yarn/bin config/yarn/global"),
  ...under(".", "cargo/bin rustup goenv gvm sdkman jenv jdks vcpkg rbenv rvm gem dotnet"),
  ...under("", "go/bin sdk anaconda3 miniconda3 miniforge3 micromamba"),
  ".config/ruff",
  MISE_CONFIG,
  ...under(".local/share/", "uv pipx pypoetry pnpm fnm mise"),
  ...under(".local/state/", "mise nix fnm_multishells"),
  ...under(".cache/", "ms-playwright puppeteer Cypress"),
  ...under("Library/", "Python pnpm Java Developer Caches/ms-playwright"),
];

/** Unreadable even inside a folder that is readable. Only naming one in `project.sandbox` opens it. */
export const HOME_CREDENTIALS = [
  ...under(".", "aws azure ssh kube docker gnupg netrc git-credentials pypirc pgpass password-store vault-token env"),
  ...under(".", "bashrc bash_profile profile zshrc zshenv zprofile bash_history zsh_history"),
  ...under(".", "claude claude.json codex gemini cargo/credentials cargo/credentials.toml gem/credentials"),
  ...under(".config/", "gh gcloud git/credentials pypoetry/auth.toml opencode"),
  ...under(".local/share/", "keyrings opencode uv/credentials"),
  ...under(".", "gitconfig npmrc yarnrc yarnrc.yml bunfig.toml pip condarc m2/settings.xml gradle/gradle.properties"),
  ...under(".config/", "git/config pip uv pnpm go"),
  "Library/Keychains",
];

/** These matter if Forge runs as root. */
export const SYSTEM_CREDENTIALS = under("/etc/", "shadow shadow- gshadow gshadow- ssh ssl/private pki/tls/private");

/** Folders of a home that many programs share. A path into one opens only its own corner. */
export const HOME_SHARED_FOLDERS = [".config", ".cache", ".local", ".local/share", ".local/state", "Library"];

/** Where daemons and agents listen. A socket can be used even through a read-only mount, so these are left out whole. */
export const SOCKET_FOLDERS = ["/tmp", "/var/tmp", "/run", "/var/run", "/var/snap"];

/** Where other people's files and other disks are. */
export const PERSONAL_FOLDERS = ["/home", "/root", "/Users", "/mnt", "/media", "/Volumes"];

/** What the system itself keeps in those. */
export const REQUIRED_SYSTEM_PATHS = ["/etc/resolv.conf", "/run/current-system", "/run/opengl-driver"];
