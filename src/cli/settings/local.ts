import { existsSync } from "node:fs";
import { type CoderSettings, coderSettingsSchema } from "../../agents/coder/settings.ts";
import { type Environment, readEnvironment, type Variables } from "./environment.ts";
import { type ModelSettings, modelSectionsSchema, modelSettings } from "./models.ts";
import { parseSettings } from "./parse.ts";
import { secretsIn } from "./secrets.ts";
import { envFileVariables, readYaml, SETTINGS_FILE } from "./sources.ts";

const sectionsSchema = modelSectionsSchema.extend({ coder: coderSettingsSchema.prefault({}) });

export interface LocalSettings {
  readonly env: Environment;
  readonly variables: Variables;
  readonly coder: CoderSettings;
  readonly model: ModelSettings;
  readonly secrets: readonly string[];
}

/** For a command that runs no service: the environment, and what `aea.yaml` says of models and the coder if there is one. */
export async function readLocalSettings(given: Variables, config?: string): Promise<LocalSettings> {
  const path = config ?? (existsSync(SETTINGS_FILE) ? SETTINGS_FILE : undefined);
  // A `.env` with no `aea.yaml` belongs to some other program.
  const variables = path ? { ...envFileVariables(), ...given } : given;
  const env = readEnvironment(variables);
  const content = path ? await readYaml(path, variables, Object.keys(sectionsSchema.shape)) : {};
  const sections = parseSettings(sectionsSchema, content, path ?? SETTINGS_FILE);
  return {
    env,
    variables,
    coder: sections.coder,
    model: modelSettings(sections, env),
    secrets: secretsIn([variables, sections]),
  };
}
