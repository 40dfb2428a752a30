import { relative } from "node:path";
import { type Command, type ProcessResult, StepFailed, Unavailable, type Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import { recordCalls } from "#kit";
import { prepareNextest } from "./nextest.js";
import { readCargoOutput, type Section } from "./output.js";
import { readWorkspaceFlags } from "./project.js";
import { expireBuilds } from "./setup.js";
import { type Crate, readCrate, readTargets, type Target } from "./targets.js";

const NEXTEST_SUMMARY = /^\s*Summary \[.*\] \d+(\/\d+)? tests? run/m;

/** Makes any `cargo test` go on after a failure and name each test. `names` narrows one that has no filter after `--`. */
const cargoShim = (names: string[], nextestFlag: string) => ({
  program: "cargo",
  script: `case $1 in +*) export RUSTUP_TOOLCHAIN=\${1#+}; shift;; esac
if [ "$1 $2" = "nextest run" ]; then
  shift 2
  for word; do shift; case $word in --no-fail-fast|--fail-fast) ;; *) set -- "$@" "$word";; esac; done
  record nextest run --no-fail-fast ${quote(nextestFlag)} "$@"
fi
seen= skip=
for word; do
  shift
  [ -z "$skip" ] || { skip=; continue; }
  case $seen:$word in
    :test|:t) seen=test; set -- "$@" test --no-fail-fast --message-format=json;;
    :-q|:--quiet|:-v|:--verbose|test:-q|test:--quiet|test:-v|test:-vv|test:--verbose) ;;
    test:--no-fail-fast|test:--message-format=*) ;;
    test:--message-format) skip=1;;
    test:--) seen=harness; set -- "$@" --;;
    harness:-q|harness:--quiet|harness:--nocapture|harness:--no-capture) ;;
    :[!-]*) seen=other; set -- "$@" "$word";;
    *) set -- "$@" "$word";;
  esac
done
case $seen in
  test) record "$@" -- ${names.map(quote).join(" ")};;
  harness) record "$@";;
  *) pass "$@";;
esac`,
});

export interface CargoRun extends ProcessResult {
  /** The command called `cargo test`. */
  isKnown: boolean;
  /** It called `cargo nextest run`, which got as far as the tests. */
  ranNextest: boolean;
  sections: (Section & { target?: Target })[];
}

/** Cargo, in one tree. */
export class Cargo {
  private readonly crates = new Map<Target, Promise<Crate>>();

  private constructor(
    readonly workspace: Workspace,
    readonly targets: Target[],
    /** The top of Cargo's workspace, where rustdoc's paths start. */
    readonly top: string,
    private readonly scope: string[],
  ) {}

  static async open(workspace: Workspace): Promise<Cargo> {
    const [{ targets, top }, scope] = await Promise.all([readTargets(workspace), readWorkspaceFlags(workspace.tree)]);
    await expireBuilds(workspace, targets);
    return new Cargo(workspace, targets, top, scope);
  }

  loadCrate(target: Target): Promise<Crate> {
    const crate = this.crates.get(target) ?? readCrate(this.workspace.tree, target.root);
    this.crates.set(target, crate);
    return crate;
  }

  /** `cargo test` for these targets, or for all. Picking a package too would change the features, and so rebuild. */
  command(targets: Target[] | "doc" = [], ...args: string[]): string[] {
    const flags =
      targets === "doc" ? ["--doc"] : targets.map(({ kind, name }) => (kind === "lib" ? "--lib" : `--${kind}=${name}`));
    return ["cargo", "test", ...this.scope, ...new Set(flags), "--", ...args];
  }

  async run(command: Command, names: string[] = []): Promise<CargoRun> {
    const shim = cargoShim(names, await prepareNextest(this.workspace));
    const { logs: all, ...ran } = await recordCalls(this.workspace, shim, command);
    const logs = all.filter((log) => !NEXTEST_SUMMARY.test(log));
    const calls = logs.map(readCargoOutput);
    const sections = calls
      .flatMap((call) => call.sections)
      .map((section) => ({ ...section, target: this.targetOf(section) }));
    const output =
      calls.length > 0 ? calls.map(({ text, errors }) => errors ?? text).join("") + ran.stderr : ran.output;
    const lacking = output.match(/^error: (rustc \S+ is not supported by|linker `\S+` not found).*/m)?.[0];
    if (lacking) throw new Unavailable(`${lacking} Install what the project needs.`);
    const neverRan = calls.length > 0 && sections.length === 0 && ran.exitCode !== 0;
    if (!ran.timedOut && (neverRan || calls.some(({ errors }) => errors))) throw new StepFailed(output);
    return { ...ran, output, sections, isKnown: calls.length > 0, ranNextest: logs.length < all.length };
  }

  private targetOf({ source, isDoc }: Section): Target | undefined {
    const plain = (name: string) => name.replaceAll("-", "_");
    return this.targets.find(({ kind, name, root }) =>
      isDoc ? kind === "lib" && plain(name) === plain(source) : root === relative(this.workspace.dir, source),
    );
  }
}
