import { type Plugin, type Repository, setting } from "forge-agent";
import type { Profile } from "forge-agent/api";
import { z } from "zod";
import { levelFor, measureMaturity } from "./maturity.js";
import { findProfiles, profileNamed } from "./profiles.js";

const PROFILE = setting(
  "profile",
  z
    .string()
    .optional()
    .describe(
      "lightweight, standard, strict, a file's name in studio/profiles, or auto: by the project's maturity. Unset is as auto, but never strict.",
    ),
);

async function choose(name: string | undefined, home: string, repository?: Repository): Promise<Profile> {
  if (name !== undefined && name !== "auto") return profileNamed(name, home);
  const level = levelFor(await measureMaturity(repository));
  // Strict costs time and money, so it is never chosen for someone who hasn't asked.
  return profileNamed(level === "strict" && !name ? "standard" : level, home);
}

const GUIDED_ROLES = ["architect", "decomposer", "worker", "fixer", "reviewer"];

export default {
  name: "quality-profiles",
  apiVersion: 1,
  description: "Chooses how strict to be, from `profile` or the project's maturity.",
  settings: [PROFILE],
  async presets({ given, home, repository }) {
    const { name, config, origin } = await choose(
      typeof given.profile === "string" ? given.profile : undefined,
      home,
      repository,
    );
    return { file: `the profile ${name}`, ...origin, data: { ...config, profile: name } };
  },
  apply(forge) {
    let chosen: Promise<Profile> | undefined;
    const profile = () => {
      const name = forge.setting(PROFILE);
      chosen ??= choose(name, forge.home, name === "auto" ? forge.repository : undefined);
      return chosen;
    };
    forge.provide("profile", profile);
    // A long run keeps the profile that it started with, whatever lands in studio/profiles.
    forge.onStart(profile);
    forge.hooks.prompt.tapPromise("quality-profiles", async ({ role, sections }) => {
      if (GUIDED_ROLES.includes(role))
        sections.push({ title: "This project's rules", text: (await profile()).guidance });
    });
    forge.addCommand({
      name: "profiles list",
      description: "List the quality profiles, and mark the one in use",
      async run({ print }) {
        const { name: active } = await profile();
        const profiles = [...findProfiles(forge.home).values()].map((read) => read());
        const width = Math.max(...profiles.map(({ name }) => name.length));
        const lines = profiles.map(
          ({ name, level, source, description }) =>
            `${name === active ? "*" : " "} ${name.padEnd(width)}  ${level.padEnd(11)}  ${source.padEnd(8)}  ${description}`,
        );
        print({ active, profiles }, lines.join("\n"));
      },
    });
  },
} satisfies Plugin;
