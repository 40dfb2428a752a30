import type { Plugin } from "forge-agent";
import acceptanceRunner from "./acceptance.js";
import affectedTests from "./affected-tests.js";
import claim from "./claim.js";
import danglingReferences from "./dangling-references.js";
import execution from "./execution.js";
import heldOut from "./held-out.js";
import lint from "./lint.js";
import lockFiles from "./lock-files.js";
import mutation from "./mutation.js";
import originalTests from "./original-tests.js";
import pseudoTested from "./pseudo-tested.js";
import redToGreen from "./red-to-green.js";
import scenarioGeneration from "./scenario-generation.js";
import testDiscovery from "./test-discovery.js";
import tripwire from "./tripwire.js";
import verificationPipeline from "./verification-pipeline.js";

/** The checks that a project writes for itself. They come last, with the quality modules. */
export const projectSteps = [verificationPipeline, acceptanceRunner, scenarioGeneration] as Plugin[];

export default [
  affectedTests,
  testDiscovery,
  originalTests,
  redToGreen,
  tripwire,
  execution,
  pseudoTested,
  lint,
  danglingReferences,
  lockFiles,
  mutation,
  heldOut,
  claim,
] as Plugin[];
