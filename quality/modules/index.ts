import type { Plugin } from "forge-agent";
import acceptanceRunner from "../proof/acceptance.js";
import verificationPipeline from "../proof/verification-pipeline.js";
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
import scenarioGeneration from "./scenario-generation.js";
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
const building = [verificationPipeline, incrementalTesting, workerContext];
const beforeTheMerge = [acceptanceRunner, coherenceAuditor, vocabularyChecker];
const feedback = [failureTaxonomy, advisoryTuner, qualityProfiles, scenarioGeneration, cachedDecomposition];

export default [...planning, ...building, ...beforeTheMerge, ...feedback] as Plugin[];
