import { type FileChange, type Plugin, setting } from "forge-agent";
import { z } from "zod";
import { addSpecialistReviewer } from "./opinion.js";

const WORDS = setting(
  "security.sensitive_words",
  z
    .array(z.string())
    .default([
      "authenticat",
      "authoriz",
      "login",
      "password",
      "secret",
      "crypt",
      "cookie",
      "permission",
      "subprocess",
      "child_process",
      "os/exec",
      "eval(",
      "pickle",
      "innerhtml",
      "unsafe",
      "sql",
    ])
    .describe(
      "A change whose paths, new lines or removed lines contain one of these gets a security review. In the strict profile every change does.",
    ),
);

/** Removed lines count too: to take a check out is as much a matter of security as to put one in. */
function touchedText({ path, before, after, changedLines }: FileChange): string {
  const lines = after?.split("\n") ?? [];
  const kept = new Set(lines);
  const removed = before?.split("\n").filter((line) => !kept.has(line)) ?? [];
  return [path, ...changedLines.map((line) => lines[line - 1]), ...removed].join("\n").toLowerCase();
}

export default {
  name: "security-reviewer",
  apiVersion: 1,
  description: "Reviews changes that touch security for ways to abuse them.",
  needs: ["models"],
  settings: [WORDS],
  apply(forge) {
    addSpecialistReviewer(forge, "security-reviewer", "security", ({ change }, level) => {
      if (level === "strict") return true;
      const texts = change.files.filter(({ path }) => forge.roleOf(path) === "code").map(touchedText);
      return forge.setting(WORDS).some((word) => texts.some((text) => text.includes(word.toLowerCase())));
    });
  },
} satisfies Plugin;
