import { afterAll } from "vitest";
import { cleanUp } from "./project.ts";
import { skipSlowTests } from "./slow-files.ts";

afterAll(cleanUp);
skipSlowTests();
