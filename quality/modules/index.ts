import type { Plugin } from "forge-agent";
import advisoryTuner from "./advisory-tuner.js";
import cachedDecomposition from "./cached-decomposition.js";
import coherenceAuditor from "./coherence-auditor.js";
import contextScout from "./context-scout.js";
import contractRegistry from "./contract-registry.js";
import crossPackageCoherence from "./cross-package-coherence.js";
import failureTaxonomy from "./failure-taxonomy.js";
import importGraph from "./import-graph.js";
import incrementalTesting from "./incremental-testing.js";
import integrationTestRequirement from "./integration-test-requirement.js";
import planCritic from "./plan-critic.js";
import qualityProfiles from "./quality-profiles/index.js";
import vocabularyChecker from "./vocabulary/vocabulary-checker.js";
import wiringSubtask from "./wiring-subtask.js";
import workerContext from "./worker-context.js";

const planning = [
  contextScout,
  planCritic,
  crossPackageCoherence,
  wiringSubtask,
  importGraph,
  contractRegistry,
  integrationTestRequirement,
];
const building = [incrementalTesting, workerContext];
const beforeTheMerge = [coherenceAuditor, vocabularyChecker];
const feedback = [failureTaxonomy, advisoryTuner, qualityProfiles, cachedDecomposition];

export default [...planning, ...building, ...beforeTheMerge, ...feedback] as Plugin[];
