import type { Plugin } from "forge-agent";
import auto from "./auto.js";
import docker from "./docker/index.js";
import none from "./none.js";
import os from "./os/index.js";

export default [none, os, docker, auto] as Plugin[];
