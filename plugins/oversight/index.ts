import type { Plugin } from "forge-agent";
import calibration from "./calibration.js";
import circuitBreaker from "./circuit-breaker.js";
import notify from "./notify.js";
import priority from "./priority.js";
import retention from "./retention.js";
import training from "./training.js";
import trust from "./trust.js";

export default [trust, calibration, circuitBreaker, priority, training, notify, retention] as Plugin[];
