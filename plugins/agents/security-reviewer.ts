import { type FileChange, type Plugin, setting } from "forge-agent";
import { z } from "zod";
import { teamLevel } from "./level.js";
import { addSpecialist } from "./opinion.js";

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
      "A change whose paths or new lines hold one of these gets a security review. In the strict profile every change does.",
    ),
);

function newText({ path, after, changedLines }: FileChange): string {
  const lines = after?.split("\n") ?? [];
  return [path, ...changedLines.map((line) => lines[line - 1])].join("\n").toLowerCase();
}

export default {
  name: "security-reviewer",
  apiVersion: 1,
  description: "Reviews changes that touch security for ways to abuse them.",
  needs: ["models"],
  settings: [WORDS],
  apply(forge) {
    addSpecialist(forge, "security-reviewer", "security", async ({ change }) => {
      const level = await teamLevel(forge);
      const texts = change.files.filter(({ path }) => forge.roleOf(path) === "code").map(newText);
      const isSensitive = forge.setting(WORDS).some((word) => texts.some((text) => text.includes(word.toLowerCase())));
      return level === "strict" || (level !== undefined && isSensitive);
    });
  },
} satisfies Plugin;
