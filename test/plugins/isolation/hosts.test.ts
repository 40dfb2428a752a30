// These only ask for decisions. Nothing connects anywhere.
import { expect, test } from "vitest";
import { matches, parseHost } from "../../../dist/plugins/isolation/network/hosts.js";
import { SiteNetwork } from "../../../dist/plugins/isolation/network/site-network.js";

test.each([
  ["Example.test", "example.test.:443", true],
  ["example.test", "an-example.test:443", false],
  ["*.example.test", "a.b.example.test:443", true],
  ["*.example.test", "anexample.test:443", false],
  ["https://example.test/", "example.test:80", false],
  ["127.0.0.1:5432", "[::1]:5432", true],
])("the rule %s, asked for %s, says %s", (rule, wanted, expected) => {
  expect(matches(parseHost(rule), parseHost(wanted))).toBe(expected);
});

test.each([
  ["refused to a set-up that may reach every host", [], undefined],
  ["allowed where the config names it", [{ host: "metadata.test" }], [80, 443]],
])("a name with a link-local address is %s", async (_, named, ports) => {
  const upstream = { resolveAddresses: async () => ["169.254.1.1"] };
  const network = new SiteNetwork({ allowlist: [{ host: "*" }], named, upstream, credentials: [] }, undefined);
  network.grant(true);
  expect(await network.lookUp("metadata.test")).toEqual(ports);
});
