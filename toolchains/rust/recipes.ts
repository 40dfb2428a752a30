import type { RecipeRules } from "forge-agent";
import { parseManifest, readWorkspaceFlags } from "./project.js";

const WIDENS = /^(-F|--(all-features|features|all-targets|include-ignored|ignored))\b/;
const PICKS_PACKAGES = /^(-p|--(package|workspace|all))(=|$)/;
/** These run `cargo test` for each set of features, or for coverage. One run with every feature stands for them. */
const WRAPPER =
  /^cargo (?:\+\S+ )?(?:hack\b.* test\b|all-features test\b|test-all-features\b|(?:llvm-cov|tarpaulin)\b.* --all-features\b)/;

const rules: RecipeRules = {
  async readCommand([program, ...args], tree) {
    if (program !== "cargo") return undefined;
    const verb = args.find((word) => !/^[-+]/.test(word));
    if (verb === "install" || verb === "fetch") return { kind: "install" };
    const runsTests = (verb === "test" || (verb === "nextest" && args.includes("run"))) && !args.includes("--no-run");
    if (!runsTests) return undefined;
    const leavesMembersOut = (await tree.read("Cargo.toml"))?.includes("default-members") ?? false;
    const runsMore = args.some((word) => WIDENS.test(word) || (leavesMembersOut && PICKS_PACKAGES.test(word)));
    return { kind: "test", runsMore };
  },
  adapt: (command) =>
    WRAPPER.test(command)
      ? `cargo test${/ --(workspace|all)( |$)/.test(command) ? " --workspace" : ""} --all-features`
      : command,
  // A member, such as one for fuzzing or for another platform, may not build here. Cargo's own default leaves it out.
  async scripts(tree) {
    const isPackage = parseManifest(await tree.read("Cargo.toml")).package !== undefined;
    const testsMembers = (await readWorkspaceFlags(tree)).length > 0;
    return isPackage && testsMembers ? [{ source: "Cargo.toml", script: "cargo test" }] : [];
  },
};

export default rules;
