import { flag, text } from "../../core/project/input.ts";

export const FORGET_INPUT = { id: text, purge: flag };
