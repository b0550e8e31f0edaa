// The form that picks a search. The server lists the algorithms and the options of each.

import { byId, element } from "../dom.js";

export function fillSearchForm({ algorithms, options }) {
  const choice = byId("queens-search").elements.algorithm;
  const showOptions = () =>
    byId("queens-options").replaceChildren(
      ...algorithms[choice.value].map((name) => {
        const { meaning, least, most, whole } = options[name];
        const limits = { min: least, ...(most === null ? {} : { max: most }), step: whole ? 1 : "any" };
        const field = element("input", { name, type: "number", placeholder: "default", title: meaning, ...limits });
        return element("label", {}, name[0].toUpperCase() + name.slice(1), field);
      }),
    );
  choice.replaceChildren(...Object.keys(algorithms).map((name) => new Option(name)));
  choice.addEventListener("change", showOptions);
  showOptions();
}
