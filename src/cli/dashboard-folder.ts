import { fileURLToPath } from "node:url";

/** The dashboard's files, which ship with the package. */
export const DASHBOARD = fileURLToPath(new URL("../../dashboard", import.meta.url));
