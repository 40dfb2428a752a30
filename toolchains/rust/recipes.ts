import type { RecipeRules } from "forge-agent";

const WIDENS = /^(-F|--(all-features|features|all-targets|include-ignored|ignored))\b/;
const PICKS_PACKAGES = /^(-p|--(package|workspace|all))(=|$)/;
/** These run `cargo test` for each set of features, or for coverage. The default features and all features stand for them. */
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
  adapt(command) {
    const test = `cargo test${/ --(workspace|all)( |$)/.test(command) ? " --workspace" : ""}`;
    return WRAPPER.test(command) ? `(${test}; code=$?; ${test} --all-features && exit $code)` : command;
  },
};

export default rules;
