import { expect, test } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";
import { Project } from "../support/project.ts";

test.each(["scheduler", "retry-policy", "workspace", "reverts", "proof-checks", "proof-summary"])(
  "a plugin can't replace the service %s",
  async (service) => {
    const mine = { name: "mine", apiVersion: 1, apply: (forge) => forge.provide(service, () => ({})) };
    await expect(openForge({ cwd: new Project().root, builtins: [...builtins, mine] })).rejects.toThrow(
      `The plugin mine failed to start: the service ${service} can't be replaced.`,
    );
  },
);

test.each(["scheduler", "retry", "workspace", "reverts", "advice", "proof-checks", "proof-summary"])(
  "the plugin %s can't be disabled",
  async (name) => {
    const project = new Project({ "studio/config.yaml": { disable: [name] } });
    await expect(openForge({ cwd: project.root, builtins })).rejects.toThrow(`${name} is required`);
  },
);
