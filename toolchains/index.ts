import type { Plugin } from "forge-agent";
import custom from "./custom/index.js";
import { BUILT_IN_LANGUAGES } from "./languages.js";

const importPlugins = async (name: string): Promise<Plugin[]> => (await import(`./${name}/index.js`)).default;

const languages = await Promise.all(BUILT_IN_LANGUAGES.map(({ name }) => importPlugins(name)));

export default [...languages.flat(), ...custom];
