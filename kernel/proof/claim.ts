import { posix } from "node:path";
import type { Claim } from "../schema/epic.js";
import type { Finding } from "../schema/receipt.js";
import { finding } from "./trial.js";

export interface Measured {
  findings: readonly Finding[];
  /** How many tests there are. Absent where some project's were not counted. */
  total?: number;
  changed: readonly string[];
  /** What the worker changed since it started. To put a file back as the base has it is a change too. */
  touched: readonly string[];
}

/** Findings that mean "the tests don't pass", which a worker could have seen for itself. */
const BROKEN = ["regression", "new_test_fails", "build_fails", "no_results", "runner_rigged", "must_pass"];

/** Holds a claim against what was measured. To have run fewer tests, or listed fewer files, is no lie. */
export function judgeClaim(claim: Claim, { findings, total = Infinity, changed, touched }: Measured): Finding[] {
  const broken = findings.find(({ check, code }) => check === "proof" && BROKEN.includes(code));
  const listed = (claim.files_changed ?? [])
    .map((path) => posix.normalize(path))
    .filter((path) => !path.includes(".forge/"));
  // A worker may name a file from its project's folder, from the root of the disk, or by its folder.
  const isChanged = (path: string) =>
    [...changed, ...touched].some(
      (real) => `/${real}`.endsWith(`/${path}`) || path.endsWith(`/${real}`) || real.startsWith(posix.join(path, "/")),
    );
  const untouched = listed.filter((path) => !isChanged(path));
  const lies = [
    claim.status === "done" && changed.length === 0 && "it is done, but nothing changed",
    broken &&
      (claim.tests_passed || (claim.status === "done" && claim.tests_passed !== false)) &&
      `${claim.tests_passed ? "the tests pass" : "it is done"}, but the proof found ${broken.code}`,
    (claim.tests_run ?? 0) > total && `it ran ${claim.tests_run} tests, but there are ${total}`,
    untouched.length > 0 && `it changed ${untouched.slice(0, 5).join(", ")}, which did not change`,
  ].filter((lie) => typeof lie === "string");
  const unlisted =
    listed.length > 0
      ? changed.filter((real) => !listed.some((path) => `/${real}`.endsWith(`/${path}`) || path.endsWith(`/${real}`)))
      : [];
  return [
    ...(lies.length > 0
      ? [
          finding(
            "completion_mismatch",
            "fail",
            `The report says that ${lies.join("; and that ")}. Report only what is so: "blocked" is a good answer.`,
          ),
        ]
      : []),
    ...(unlisted.length > 0
      ? [
          finding(
            "files_unreported",
            "note",
            `The report leaves out ${unlisted.slice(0, 5).join(", ")}. List every changed file.`,
          ),
        ]
      : []),
  ];
}
