import { choice, flag, optionalText, text, wholeNumber } from "../../core/project/input.ts";
import { KINDS, SEARCH_KINDS } from "../../core/records/record.ts";

export const SEARCH_INPUT = {
  query: text,
  tagsOnly: flag,
  kind: choice(SEARCH_KINDS),
  since: optionalText,
  limit: wholeNumber(1),
  all: flag,
  explain: flag,
};

export const LIST_INPUT = {
  kind: choice(KINDS),
  all: flag,
  path: optionalText,
  tag: optionalText,
  since: optionalText,
};

export const SHOW_INPUT = { id: text };
