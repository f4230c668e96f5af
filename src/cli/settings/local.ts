import { existsSync } from "node:fs";
import { type Environment, readEnvironment, type Variables } from "./environment.ts";
import { type ModelSettings, modelSectionsSchema, modelSettings } from "./models.ts";
import { parseSettings } from "./parse.ts";
import { secretsIn } from "./secrets.ts";
import { envFileVariables, readYaml, SETTINGS_FILE } from "./sources.ts";

export interface LocalSettings {
  readonly env: Environment;
  readonly variables: Variables;
  readonly model: ModelSettings;
  readonly secrets: readonly string[];
}

/** For a command that runs no service: the environment, and what `aea.yaml` says of models if there is one. */
export async function readLocalSettings(given: Variables, config?: string): Promise<LocalSettings> {
  const path = config ?? (existsSync(SETTINGS_FILE) ? SETTINGS_FILE : undefined);
  // A `.env` with no `aea.yaml` belongs to some other program.
  const variables = path ? { ...envFileVariables(), ...given } : given;
  const env = readEnvironment(variables);
  const content = path ? await readYaml(path, variables, Object.keys(modelSectionsSchema.shape)) : {};
  const sections = parseSettings(modelSectionsSchema, content, path ?? SETTINGS_FILE);
  return { env, variables, model: modelSettings(sections, env), secrets: secretsIn([variables, sections]) };
}
