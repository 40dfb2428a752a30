/** A `Tree` of these files. An object is written as JSON. */
export function treeOf(files) {
  const read = (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : (files[path] ?? null));
  return {
    id: "tree",
    paths: Object.keys(files),
    has: (path) => path in files,
    blobId: read,
    read: async (path) => read(path),
    readAll: async (paths) => paths.map(read),
    within: (folder) =>
      treeOf(
        Object.fromEntries(
          Object.entries(files).flatMap(([path, text]) =>
            folder === "."
              ? [[path, text]]
              : path.startsWith(`${folder}/`)
                ? [[path.slice(folder.length + 1), text]]
                : [],
          ),
        ),
      ),
  };
}
