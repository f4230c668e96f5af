/** Build statuses are named like `Pipeline #4 for main` or `team » app » main #22`. A job has neither number nor branch. */
export function jobName(statusName: string, branch?: string | null): string {
  const steps = statusName.replace(/ #\d+(?: for \S+)?$/, "").split(" » ");
  const last = steps.at(-1) ?? "";
  const isBranch = /^PR-\d+(?:-head|-merge)?$/.test(last) || last === branch?.replace(/^refs\/heads\//, "");
  return (isBranch && steps.length > 1 ? steps.slice(0, -1) : steps).join(" » ");
}
