/** The JSON Schema of `aea.yaml` that ships with the package. */
export const SCHEMA_URL = new URL("../../aea.schema.json", import.meta.url);
