import { Refusal } from "../domain/errors.ts";

/** The command line itself is wrong: exit status 2. */
export class WrongCall extends Refusal {
  override name = "WrongCall";
}

export function limitOf(option: string): number {
  if (/^0*[1-9]\d*$/.test(option)) return Number(option);
  throw new WrongCall(`--limit takes a whole number from 1, not "${option}".`);
}
