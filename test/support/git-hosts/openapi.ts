import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { GITHUB_DESCRIPTION } from "../needs.ts";

const PLACEHOLDERS = { string: "", integer: 0, number: 0, boolean: false, array: [] };

/** Checks requests and replies against GitHub's OpenAPI description. */
class Description {
  ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } });
  validators = new Map();

  constructor(file) {
    this.document = JSON.parse(readFileSync(file, "utf8"));
  }

  resolve = (node) =>
    node?.$ref
      ? this.resolve(node.$ref.split("/").reduce((at, key) => (key === "#" ? at : at[key]), this.document))
      : node;

  /** Turns an OpenAPI schema into a JSON Schema that stands alone. */
  inline(schema) {
    const convert = (_key, node) => {
      if (typeof node !== "object" || node === null || Array.isArray(node)) return node;
      const { nullable, example, examples, discriminator, ...rest } = this.resolve(node);
      return nullable === true ? { anyOf: [{ type: "null" }, rest] } : rest;
    };
    return JSON.parse(JSON.stringify(schema, convert));
  }

  faultsOf(schema, value) {
    if (!this.validators.has(schema)) this.validators.set(schema, this.ajv.compile(this.inline(schema)));
    const validate = this.validators.get(schema);
    return validate(value) ? [] : [this.ajv.errorsText(validate.errors)];
  }

  /** Adds the required fields that Forge doesn't read. It throws on a field that the description lacks. */
  complete(node, value) {
    const schema = this.resolve(node);
    if (value === null || (value === undefined && schema.nullable)) return null;
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) {
      const typeOf = (choice) => this.resolve(choice).type ?? "object";
      return this.complete(choices.find((choice) => typeOf(choice) === typeof value) ?? choices[0], value);
    }
    if (schema.type === "array") return (value ?? []).map((item) => this.complete(schema.items, item));
    if (!schema.properties) return value ?? schema.enum?.[0] ?? PLACEHOLDERS[schema.type] ?? {};
    const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
    const entries = [...new Set([...(schema.required ?? []), ...given])].map((key) => {
      if (!schema.properties[key]) throw new Error(`${schema.title} has no field ${key}`);
      return [key, this.complete(schema.properties[key], value?.[key])];
    });
    return Object.fromEntries(entries);
  }

  /** Returns the reply with all its required fields, and what is wrong with it or with the request. */
  check(route, { query, body }, { status, data }) {
    const [method, path] = route.split(" ");
    const operation = this.document.paths[path]?.[method.toLowerCase()];
    if (!operation) return { data, faults: ["there is no such operation"] };
    const parameters = (operation.parameters ?? []).map(this.resolve);
    const faults = Object.entries(query).flatMap(([name, text]) => {
      const { schema } = parameters.find((one) => one.in === "query" && one.name === name) ?? {};
      return schema ? this.faultsOf(schema, schema.type === "integer" ? Number(text) : text) : `no parameter ${name}`;
    });
    const sent = operation.requestBody?.content["application/json"].schema;
    if (sent) faults.push(...this.faultsOf(sent, body));
    for (const field of Object.keys(body ?? {})) if (!sent?.properties[field]) faults.push(`no field ${field}`);
    if (status >= 400) return { data, faults };

    const response = this.resolve(operation.responses[status]);
    if (!response) return { data, faults: [...faults, `it never answers ${status}`] };
    const schema = response.content?.["application/json"].schema;
    const whole = schema ? this.complete(schema, data) : data;
    return { data: whole, faults: [...faults, ...(schema ? this.faultsOf(schema, whole) : [])] };
  }
}

let description: Description | undefined;

/** Undefined if the description isn't installed. */
export function loadDescription() {
  if (GITHUB_DESCRIPTION) description ??= new Description(GITHUB_DESCRIPTION);
  return description;
}
