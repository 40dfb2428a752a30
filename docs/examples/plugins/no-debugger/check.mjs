const BREAKPOINTS = [
  { files: /\.[cm]?[jt]sx?$/, rule: { kind: "debugger_statement" } },
  { files: /\.py$/, rule: { any: [{ pattern: "breakpoint()" }, { pattern: "pdb.set_trace()" }] } },
];

/** @type {import("forge-agent").PerFileCheckModule["each"]} */
export function each(file, { severity = "fail" }, { parse }) {
  const { rule } = BREAKPOINTS.find(({ files }) => files.test(file.path)) ?? {};
  const nodes = (rule && parse(file)?.findAll({ rule })) ?? [];
  const findings = nodes
    .map((node) => ({
      code: "breakpoint",
      severity,
      message: "This stops the program in a debugger. Take it out.",
      file: file.path,
      line: node.range().start.line + 1,
      evidence: node.text(),
    }))
    .filter(({ line }) => file.changedLines.includes(line));
  return { findings };
}
