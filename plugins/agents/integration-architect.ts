import type { Plugin } from "forge-agent";
import { addSpecialist } from "./opinion.js";

const FEWEST_SUBTASKS = { strict: 2, standard: 3, lightweight: Infinity };

export default {
  name: "integration-architect",
  apiVersion: 1,
  description: "Reviews how an epic's subtasks fit together: in the strict profile, or where there are three or more.",
  needs: ["models"],
  apply(forge) {
    addSpecialist(
      forge,
      "integration-architect",
      "integration",
      ({ subtasks }, level) => subtasks.length >= FEWEST_SUBTASKS[level],
    );
  },
} satisfies Plugin;
