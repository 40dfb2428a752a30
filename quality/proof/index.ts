import type { Plugin } from "forge-agent";
import affectedTests from "./affected-tests.js";
import claim from "./claim.js";
import heldOut from "./held-out.js";
import execution from "./execution.js";
import lint from "./lint.js";
import mutation from "./mutation.js";
import originalTests from "./original-tests.js";
import pseudoTested from "./pseudo-tested.js";
import redToGreen from "./red-to-green.js";
import testDiscovery from "./test-discovery.js";
import tripwire from "./tripwire.js";

export default [
  affectedTests, testDiscovery,
  originalTests,
  redToGreen,
  tripwire,
  execution,
  pseudoTested,
  lint,
  mutation, heldOut,
  claim,
] as Plugin[];
