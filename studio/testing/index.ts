// What tests of Forge and of its plugins share. Nothing here imports a test runner.

export { type CheckCase, type CheckTable, type ExpectedFinding, runCheck, testCheck } from "./check-tester.js";
export { callTool, type Script, type ScriptedReply, type ScriptedRequest } from "./script.js";
export { type ScriptedModel, scriptedModel } from "./scripted-model.js";
