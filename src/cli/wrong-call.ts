import { Refusal } from "../domain/errors.ts";

/** The command line itself is wrong: exit status 2. */
export class WrongCall extends Refusal {
  override name = "WrongCall";
}
