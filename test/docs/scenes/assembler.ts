export { default } from "./library.ts";
