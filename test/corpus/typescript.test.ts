import { corpus } from "../support/corpus.ts";

corpus("javascript");
corpus("typescript");
corpus("javascript-mocha");
if (process.env.FORGE_CORPUS === "all") corpus("javascript-jest");
