import { Refusal } from "../../domain/errors.ts";
import { code } from "../../domain/markdown.ts";
import type { Model } from "../../domain/model.ts";
import type { Splice } from "../../domain/workspace.ts";
import { type Job, writeByGuide } from "./guided/site.ts";
import type { Draft, FoundSite } from "./plan.ts";

/** What a site's template writes, if it has one that may be used. */
export function usableDraft({ draft }: FoundSite): Draft | undefined {
  return draft?.departsAt === undefined ? draft : undefined;
}

/** Writes from the bottom of each file up, so that the offsets of the sites still to come stay true. */
export async function writeSites(job: Job, sites: readonly FoundSite[], model: Model | undefined): Promise<void> {
  const offsetOf = ({ place }: FoundSite): number => place?.at.start ?? 0;
  const bottomUp = sites.toSorted((one, other) => offsetOf(one) - offsetOf(other)).reverse();
  const pending: Splice[] = [];
  const flush = (): Promise<void> => job.workspace.splice(pending.splice(0));

  for (const found of bottomUp) {
    const draft = usableDraft(found);
    if (draft && found.place) pending.unshift(...draft.splices);
    else if (draft) await job.workspace.apply([{ path: found.path, action: "create", new_content: draft.text }]);
    else if (model) {
      await flush();
      await writeByGuide(job, found, model).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        const [site, path] = [code(found.site.name), code(found.path)];
        const failure = job.t({
          en: `The site ${site} in ${path} was not written.`,
          ko: `${path}의 ${site} 위치를 작성하지 못했습니다.`,
        });
        throw new Refusal(`${failure} ${error.message}`);
      });
    }
  }
  await flush();
}
