// forge-agent/testing: helpers for testing Forge and its plugins. Nothing here imports a test runner.

export { type CheckCase, type CheckTable, type ExpectedFinding, runCheck, testCheck } from "./check-tester.js";
export { callTool, type Script, type ScriptedReply, type ScriptedRequest } from "./script.js";
export { type ScriptedModel, scriptedModel } from "./scripted-model.js";
