import type { Plugin } from "forge-agent";
import { findUndone, type UndoSearch } from "./undone.js";

export default {
  name: "reverts",
  apiVersion: 1,
  description: "Finds landed epics whose change was undone later, whatever the commit messages say.",
  required: true,
  apply(forge) {
    forge.provide("reverts", () => {
      const searches = forge.cache.table<UndoSearch>("undo_searches");
      return (history, landings) => findUndone(forge.repository, history, landings, searches);
    });
  },
} satisfies Plugin;
