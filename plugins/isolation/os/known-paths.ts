const under = (folder: string, names: string) => names.split(/\s+/).map((name) => `${folder}${name}`);

/** What stays readable of a home folder, besides whatever PATH, a variable or the config leads to: programs, and no settings. */
export const HOME_TOOLS = [
  ...under(".", "asdf nix-profile linuxbrew pixi proto tool-versions"),
  ...under(".", "pyenv python-version rye virtualenvs conda/envs mamba/envs local/bin local/lib local/pipx"),
  ...under(".", "nvm volta fnm nodenv bun/bin bun/install/global deno/bin yarn/bin config/yarn/global"),
  ...under(".", "cargo/bin rustup goenv gvm sdkman jenv jdks vcpkg rbenv rvm gem dotnet"),
  ...under("", "go/bin sdk anaconda3 miniconda3 miniforge3 micromamba"),
  ...under(".config/", "ruff mise"),
  ...under(".local/share/", "uv pipx pypoetry virtualenvs pnpm fnm mise"),
  ...under(".local/state/", "mise nix fnm_multishells"),
  ...under(".cache/", "pypoetry/virtualenvs ms-playwright puppeteer Cypress"),
  ...under("Library/", "Python pnpm Java Developer Caches/ms-playwright Caches/pypoetry/virtualenvs"),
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
