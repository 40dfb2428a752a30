import { createHash } from "node:crypto";
import { runCheck } from "forge-agent/testing";
import { expect, test } from "vitest";
import { cpp, go, java, moduleOf, py, pyTest, rs, table, ts } from "./table.ts";

// Made here, so that this file holds nothing that looks like a key.
const RANDOM = createHash("sha512").update("forge").digest("base64").replace(/\W/g, "");
const HEX = createHash("md5").update("forge").digest("hex");
const TOKEN = `ghp_${RANDOM.slice(0, 36)}`;
const PEM = `-----BEGIN RSA PRIVATE ${"KEY"}-----\n${RANDOM.slice(0, 64)}\n`;

table("secrets", {
  valid: {
    placeholders: [
      py(`KEY = "AKIAIOSFODNN7EXAMPLE"\nTOKEN = "ghp_${"x".repeat(36)}"\npassword = "your-password-here1"`),
    ],
    "names and look-ups": [ts('const token = process.env.TOKEN;\nconst secretKey = "oauth2_client_secret";')],
    "a local database": [{ "compose.yaml": `url: postgres://app:${RANDOM.slice(0, 12)}@localhost/app\n` }],
    "a password in a test": [pyTest(`password = "${RANDOM.slice(0, 20)}"`)],
    "the header of a key": [go(`const head = "${PEM.split("\n")[0]}"`)],
    "an old one on a changed line": [py(`NEW = "${TOKEN}"`), py(`OLD = "${TOKEN}"`)],
    "a default that is a word": [py('key = os.getenv("API_KEY", "development-only")')],
    "a header that is filled in": [ts('const headers = { Authorization: "Bearer " + token };')],
    "a digest": [go(`const tokenSHA256 = "${HEX}"\nconst publicKey = "${RANDOM.slice(0, 40)}"`)],
    "the name of a variable": [
      java('String token = env("GH_OAUTH2_V3_TOKEN"); String password = get("db.v2.password");'),
    ],
  },
  finds: {
    "fail secret": {
      "a token": [py(`T = "${TOKEN}"`)],
      "a real-looking token in a test": [pyTest(`T = "${TOKEN}"`)],
      "a token after a placeholder": [py(`T = ["ghp_${"x".repeat(36)}", "${TOKEN}"]`)],
      "a token with a label joined to it": [py(`T = "${TOKEN}_fake"[:-5]`)],
      "a token in a script with a NUL byte": [{ "deploy.sh": `# \0\nexport T=${TOKEN}\n` }],
      "an AWS key": [{ "deploy.sh": `export ID=AKIA${RANDOM.slice(0, 16).toUpperCase()}\r\n` }],
      "a private key": [{ "deploy/id_rsa": PEM }],
      "a password by its name": [go(`const dbPassword = "${RANDOM.slice(0, 20)}"`)],
      "a .env file": [{ ".env": `API_KEY=${RANDOM.slice(0, 32)}\n` }],
      "a password in a URL": [ts(`connect("postgres://app:${RANDOM.slice(0, 12)}7@db.shop.io/app");`)],
      "a variable's default": [py(`key = os.environ.get("API_KEY", "${RANDOM.slice(0, 32)}")`)],
      "a fallback": [ts(`const key = process.env.JWT_SECRET || "${RANDOM.slice(0, 32)}";`)],
      "a bearer token": [go(`func f() { req.Header.Set("Authorization", "Bearer ${RANDOM.slice(0, 40)}") }`)],
      "a setter": [java(`void f() { source.setPassword("${RANDOM.slice(0, 20)}"); }`)],
      "a static text in Rust": [rs(`static API_KEY: &'static str = "${HEX}";`)],
      "a define": [cpp(`#define API_KEY "${HEX}"`)],
      "a C++ initialiser": [cpp(`const std::string kApiKey{"${HEX}"};`)],
      "a connection string": [
        java(`String url = "jdbc:postgresql://db.shop.io/app?user=app&password=${RANDOM.slice(0, 20)}";`),
      ],
      "an XML element": [{ "settings.xml": `<password>${RANDOM.slice(0, 20)}</password>\n` }],
      "a storage account's key": [
        { "app.json": `{"store": "AccountName=shop;AccountKey=${RANDOM.slice(0, 80)}=="}\n` },
      ],
    },
    "review secret": {
      "a token that is called fake": [py(`T = "${TOKEN}"  # fake`)],
      "a token with a dummy's name, in a test": [pyTest(`FAKE_TOKEN = "${TOKEN}"  # dummy`)],
      "a password that is exempted by a comment": [py(`password = "${RANDOM.slice(0, 20)}"  # gitleaks:allow`)],
    },
    "note secret": { "a key among the fixtures": [{ "tests/fixtures/server.key": PEM }] },
  },
});

test("a finding holds no part of the secret", async () => {
  const findings = await runCheck(moduleOf("secrets"), { after: py(`\nT = "${TOKEN}"`) });
  expect(findings).toMatchObject([{ file: "shop/cart.py", line: 2 }]);
  expect(JSON.stringify(findings)).not.toContain(TOKEN.slice(4, 10));
});
