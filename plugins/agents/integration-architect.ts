import type { Plugin } from "forge-agent";
import { teamLevel } from "./level.js";
import { addSpecialist } from "./opinion.js";

export default {
  name: "integration-architect",
  apiVersion: 1,
  description: "Reviews how an epic's subtasks fit together: in the strict profile, or where there are three or more.",
  needs: ["models"],
  apply(forge) {
    addSpecialist(forge, "integration-architect", "integration", async ({ subtasks }) => {
      const level = await teamLevel(forge);
      return subtasks.length >= (level === "strict" ? 2 : level === "standard" ? 3 : Infinity);
    });
  },
} satisfies Plugin;
