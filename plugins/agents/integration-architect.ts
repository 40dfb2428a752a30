import type { Plugin } from "forge-agent";
import { addSpecialistReviewer } from "./opinion.js";

const MIN_SUBTASKS = { strict: 2, standard: 3, lightweight: Infinity };

export default {
  name: "integration-architect",
  apiVersion: 1,
  description: "Reviews how an epic's subtasks fit together: in the strict profile, or if there are three or more.",
  needs: ["models"],
  apply(forge) {
    addSpecialistReviewer(
      forge,
      "integration-architect",
      "integration",
      ({ subtasks }, level) => subtasks.length >= MIN_SUBTASKS[level],
    );
  },
} satisfies Plugin;
