import { afterAll } from "vitest";
import { cleanUp } from "./project.ts";

afterAll(cleanUp);
