// The entry `#internal`: opens Forge. Only the studio may import it, since a session can approve work.

export { Consent, type ConsentOptions } from "./consent.js";
export { loadPlugin, PLUGIN_FOLDER, pluginPermission } from "./load-plugin.js";
export { openForge, type Session } from "./open-forge.js";
export { findPermissionsIn } from "./permissions.js";
export type { OpenOptions } from "./read-project.js";
