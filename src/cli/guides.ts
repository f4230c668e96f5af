import { fileURLToPath } from "node:url";

/** The recipes and prompts that ship with the package. */
export const GUIDES = fileURLToPath(new URL("../../guides", import.meta.url));
