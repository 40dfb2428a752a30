import type { Language } from "../../syntax.js";
import type { Dialect } from "../dialect.js";
import { cpp } from "./cpp.js";
import { go } from "./go.js";
import { java } from "./java.js";
import { python } from "./python.js";
import { rust } from "./rust.js";
import { typescript } from "./typescript.js";

export const DIALECTS: Record<Language, Dialect> = { python, typescript, go, rust, java, cpp };
