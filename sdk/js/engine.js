// The component that runs `js` entries.
import script from "tenter:hook/script@0.1.0";
import { handle, load } from "./prelude.js";

export const handler = {
  /** @param {unknown} context */
  onEvent(context) {
    const [name, source] = script.source();
    return handle(context, () => load(source), (line) => `${name}:${line}`);
  },
};
