import { type JSX, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { dropPurgedText } from "./forms/use-form.ts";
import { MemoryView } from "./memory/memory.tsx";
import { NowView } from "./now/now.tsx";
import { SessionsView } from "./sessions/sessions.tsx";
import { Notice, undoOnCtrlZ } from "./shared/notice.tsx";
import { capitalise, Failed } from "./shared/parts.tsx";
import { link, route } from "./shared/route.ts";
import { outage, projectInfo, watch } from "./shared/server.ts";
import { keepSteady } from "./shared/steady.ts";
import { TasksView } from "./tasks/tasks.tsx";

const VIEWS = new Map([
  ["now", NowView],
  ["sessions", SessionsView],
  ["memory", MemoryView],
  ["tasks", TasksView],
]);
const root = document.documentElement;

/** The system's theme holds until the person picks the other. */
function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) root.dataset.theme = "";
  localStorage.setItem("theme", root.dataset.theme);
}

function focusSearch(event: KeyboardEvent): void {
  if (
    event.key !== "/" ||
    event.ctrlKey ||
    event.metaKey ||
    (event.target as Element).matches("input, textarea, select")
  )
    return;
  event.preventDefault();
  document.getElementById("search")?.focus();
}

function App(): JSX.Element {
  const { view: wanted, id } = route.value;
  const here = projectInfo.value;
  const failure = outage.value;
  const view = VIEWS.has(wanted) ? wanted : "now";
  const View = VIEWS.get(view) ?? NowView;
  const main = useRef<HTMLElement>(null);
  const isFirst = useRef(true);
  useEffect(() => {
    document.title = [capitalise(view), here?.name, "memslip"].filter(Boolean).join(" · ");
  }, [view, here?.name]);
  useEffect(() => {
    if (here) void dropPurgedText();
  }, [here?.version]);
  useEffect(() => {
    // Move the focus, so that keyboard navigation continues from what was opened rather than from the list or the menu.
    const target = (id && main.current?.querySelector<HTMLElement>(".detail")) || main.current;
    if (!isFirst.current) target?.focus({ preventScroll: true });
    isFirst.current = false;
    scrollTo(0, 0);
  }, [view, id]);
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src={`/icon.svg${location.search}`} alt="" /> memslip
        </span>
        <nav aria-label="Views">
          {[...VIEWS.keys()].map((name) => (
            <a key={name} href={link(name)} aria-current={name === view && "page"}>
              {capitalise(name)}
            </a>
          ))}
        </nav>
        <span class="soft place">
          {here?.name}
          {here?.branch && (
            <>
              {" "}
              on <code>{here.branch}</code>
            </>
          )}
        </span>
        <button
          type="button"
          class="quiet theme"
          aria-label="Switch between light and dark"
          title="Switch between light and dark"
          onClick={switchTheme}
        />
      </header>
      <main ref={main} tabIndex={-1}>
        {failure && <Failed failure={failure} />}
        {here ? <View /> : !failure && <p class="loading">Reading the memory…</p>}
      </main>
      <Notice />
    </>
  );
}

root.dataset.theme = localStorage.getItem("theme") ?? "";
addEventListener("keydown", focusSearch);
addEventListener("keydown", undoOnCtrlZ);
keepSteady();
render(<App />, document.body);
void watch();
