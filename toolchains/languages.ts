import cpp from "./cpp/language.js";
import go from "./go/language.js";
import java from "./java/language.js";
import type { Language } from "./kit/language.js";
import python from "./python/language.js";
import rust from "./rust/language.js";
import typescript from "./typescript/language.js";

/** Each has a folder of its name, whose index.ts is its plugin. Forge parses them even if that plugin is disabled. */
export const BUILT_IN_LANGUAGES: Language[] = [python, typescript, go, rust, java, cpp];
