import { extname } from "node:path";
import { cpp } from "./cpp/cpp.ts";
import type { Language } from "./language.ts";

const LANGUAGES: readonly Language[] = [cpp];

export function languageOf(path: string): Language | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return LANGUAGES.find((language) => language.extensions.includes(extension));
}
