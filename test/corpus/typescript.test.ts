import { corpus } from "../support/corpus.ts";

corpus("javascript", "typescript", "javascript-mocha", "javascript-jest");
