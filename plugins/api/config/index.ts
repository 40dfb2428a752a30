// The entry `#config`: finds and reads the files that people write, such as the config and the backlog. Not public.

export { BACKLOG_FILE, readBacklog, readBacklogStamp } from "./backlog.js";
export { diskSource, type FileSource, findCalledFiles } from "./called-files.js";
export { deepMerge } from "./deep-merge.js";
export {
  documentAt,
  formatLocation,
  layerDocuments,
  refuseTypedNull,
  removeNulls,
  suggest,
  validate,
} from "./document.js";
export { CONFIG_FILES, codePermission, type FoundConfig, findConfig, isCode, isInFolder, noConfig } from "./find.js";
export { findSecrets, findSecretsInText } from "./find-secrets.js";
export { readDocument } from "./read-document.js";
export { findYaml, readTextFile, yamlNames } from "./text.js";
