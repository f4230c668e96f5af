import { PermanentError } from "../../base/errors.ts";
import type { ChangeTester } from "../../domain/change-tester.ts";
import type { Task } from "../../domain/expert.ts";
import { type Translate, translatorFor } from "../../domain/language.ts";
import type { Model } from "../../domain/model.ts";
import { pathPrefixFilter } from "../toolkit/folder-listing.ts";
import { attachmentsForPrompt, type PromptAttachments } from "../toolkit/ticket-attachments.ts";
import { ticketForPrompt } from "../toolkit/ticket-text.ts";
import { createPrivacyFilter, type PrivacyFilter } from "./privacy.ts";
import type { CoderSettings } from "./settings.ts";

export type CoderTask = Task & Required<Pick<Task, "model" | "tester">>;

/** A task with all that the coder needs for it. */
export interface CoderAssignment {
  readonly task: Task;
  readonly settings: CoderSettings;
  readonly model: Model;
  readonly tester: ChangeTester;
  /** The commit that the work starts from. */
  readonly base: string;
  readonly t: Translate;
  readonly privacy: PrivacyFilter;
  /** The ticket as prompts show it. */
  readonly ticket: string;
  readonly attachments: PromptAttachments;
  /** Empty for the whole repository, or else ending in a slash. */
  readonly folder: string;
}

export async function createAssignment(
  task: CoderTask,
  settings: CoderSettings,
  takesPictures: boolean,
): Promise<CoderAssignment> {
  const { model, tester } = task;
  const t = translatorFor(task.ticket);
  return {
    task,
    settings,
    model,
    tester,
    t,
    base: (await task.workspace.change()).base,
    folder: await folderOf(task, t),
    privacy: createPrivacyFilter(task),
    ticket: ticketForPrompt(task.ticket),
    attachments: await attachmentsForPrompt(task, { takesPictures }),
  };
}

async function folderOf({ folder = "", workspace }: Task, t: Translate): Promise<string> {
  const names = folder.split(/[\\/]/).filter((name) => name !== "" && name !== ".");
  const prefix = names.map((name) => `${name}/`).join("");
  if (prefix === "" || (await workspace.original.list()).some(pathPrefixFilter(prefix))) return prefix;
  throw new PermanentError(
    t({
      en: `The repository has no folder ${folder}. Correct the path: label, or the repository's default folder.`,
      ko: `저장소에 ${folder} 폴더가 없습니다. path: 레이블이나 저장소의 기본 폴더를 고쳐 주세요.`,
    }),
  );
}
