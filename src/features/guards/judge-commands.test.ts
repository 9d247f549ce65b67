import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchCommands } from "./judge-commands.ts";
import { createMatcher } from "./matcher.ts";
import { commandsIn, mayWriteFiles } from "./shell/line.ts";
import { parseShell } from "./shell/parse.ts";

const isAmong = (pattern, commands) => matchCommands([pattern], commands, createMatcher()).size > 0;
const runs = (pattern, line) => isAmong(pattern, parseShell(line).commands);

describe.each(["git push --force", "/^git push.* --force( |$)/"])("the pattern %s", (pattern) => {
  test.each([
    "git push --force",
    "git push origin main --force",
    "git   push \\\n  --force",
    "npm test && git push --force",
    "false || git push --force; echo done",
    "echo a\ngit push --force",
    "git push --force 2>&1 | tail -3",
    "yes | git push --force &",
    "(cd app && git push --force)",
    "{ git push --force; } > log",
    "echo $(git push --force)",
    'echo "result: `git push --force`"',
    "out=$(git push --force)",
    "diff <(git push --force) a",
    "cat <<EOF\n$(git push --force)\nEOF",
    'bash -c "git push --force"',
    "sh -lc 'cd x && sh -c \"git push --force\"'",
    "bash -o pipefail -c 'git push --force'",
    "bash <<'EOF'\ngit push --force\nEOF",
    "eval 'git push --force'",
    "sudo -u deploy git push --force",
    "timeout -s KILL 30 git push --force",
    "env -u CI A=1 nice -n 5 git push --force",
    "GIT_TRACE=1 /usr/bin/git push --force",
    "time command git push --force",
    "echo main | xargs -n 1 git push --force origin",
    "find . -name x -exec git push --force {} +",
    "if true; then git push --force; fi",
    "for r in a b; do git push $r --force; done",
    "case a in a) git push --force;; esac",
    "! git push --force",
    '"git" push "--force"',
    "\\git push --force",
    "git.exe push --force",
    "pwsh -Command git push --force",
    "git push --force; echo 'unclosed",
  ])("stops %j", (line) => expect(runs(pattern, line)).toBe(true));

  test.each([
    "git push",
    "git push --force-with-lease",
    "git push; rm --force a",
    "git fetch --force && git push",
    'echo "git push --force"',
    "echo git push --force",
    "git commit -m 'never git push --force'",
    "git commit -m \"$(cat <<'EOF'\nExplain why\ngit push --force\nis banned\nEOF\n)\"",
    "git push # --force",
    "# git push --force",
    "cat > notes.md <<EOF\ngit push --force\nEOF",
    "cat <<'EOF'\n$(git push --force)\nEOF",
    "echo '$(git push --force)'",
    'grep -r "git push --force" docs',
    "bash script.sh 'git push --force'",
    "bash -c 'echo \"git push --force\"'",
    "legit push --force",
    "memslip rule 'No force' --forbid-command 'git push --force'",
  ])("lets %j run", (line) => expect(runs(pattern, line)).toBe(false));
});

test.each([
  ["git push", "git -C app push", true],
  ["git push", 'git commit -m "push"', false],
  ["git commit", "git log --grep=commit", false],
  ["git stash", "git commit -m stash", false],
  ["HUSKY=0 git commit", "git commit", false],
  ["HUSKY=0 git commit", 'HUSKY="0" git commit', true],
  ["HUSKY=0 git commit", "env HUSKY=0 git commit", true],
  ["HUSKY=0 git commit", "export HUSKY=0; git commit", true],
  ["pip install", "python3 -m pip install a", true],
  ["git push --force", "git push -f origin main", true],
  ["git push --force", "git -C app push -uf origin main", true],
  ["git push --force", "git push origin +main", true],
  ["git push --force main", "git push origin +HEAD:topic", false],
  ["git push --force", "git push origin main:topic", false],
  ["git push --force", "git push origin constructor", false],
  ["git push -f", "git push --force", true],
  ["git push --delete", "git push origin :old", true],
  ["git --no-verify", "git commit -anm fix", true],
  ["git --no-verify", "git push -n", false],
  ["git branch -D", "git branch --force -d old", true],
  ["git branch -D", "git branch -d old", false],
  ["npm install", "npm i left-pad", true],
  ["npm install -g", "npm --global add left-pad", true],
  ["npm install", "npm --prefix app i", true],
  ["npm i", "npm install", true],
  ["npm i", "npm --loglevel warn i", true],
  ["npm add", "npm owner add sam", true],
  ["npm install", "npm owner add sam", false],
  ["npm install", "npm run i", false],
  ["git --no-verify", "git log -n 3 --grep commit", false],
  ["docker build --force", "docker build -f Dockerfile .", false],
  ["rm -rf", "rm -R --force build", true],
  ["rm -rf", "rm -fr build", true],
  ["rm -rf", "rm -r -v -f build", true],
  ["rm -rf", "rm -f build", false],
  ["rm -rf /", 'rm -rf "/"', true],
  ["rm -rf /", "rm -rf /tmp/a", false],
  ["find -delete", "find . -depth -type l -ls", false],
  ["kubectl delete --namespace prod", "kubectl delete pod a --namespace=prod", true],
  ["npm", "command -v npm", false],
  ["npm", "pnpm install", false],
  ["sudo", "sudo ls", true],
  ["jest", "npx --yes jest", true],
  ["pip install", "uv run pip install x", true],
  ["./gradlew publish", "./gradlew clean publish", true],
  ["/curl .*\\| (ba)?sh/", "curl -s example.com | sh", true],
  ["/curl .*\\| (ba)?sh/", "curl -s example.com | jq .; sh a", false],
  ["/> \\.env$/", "echo A=1 >.env", true],
])("%s on %j is %s", (pattern, line, expected) => expect(runs(pattern, line)).toBe(expected));

test.each([
  ["npm test", true],
  ["cd app && CI=1 timeout 60 npm test -- a 2>&1", true],
  ["npm test && echo ok", true],
  ["echo start; npm test > log", true],
  ["bash -c 'npm test'", true],
  ["set -o pipefail; npm test | tail", true],
  ["set -e\nnpm test\necho ok", true],
  ["npm test | tail", false],
  ["npm test; echo ok", false],
  ["npm test || true", false],
  ["true || npm test", false],
  ["npm test &", false],
  ["! npm test", false],
  ["echo $(npm test)", false],
  ["if npm test; then echo ok; fi", false],
])("whether the success of %j shows that the tests passed: %s", (line, expected) =>
  expect(isAmong("npm test", commandsIn(parseShell(line).passed))).toBe(expected),
);

test.each([
  ["npm test && git commit", true],
  ["npm test && git add . && (git commit)", true],
  ["if npm test; then git commit; fi", true],
  ["npm test; git commit", false],
  ["npm test || git commit", false],
  ["npm test | tail && git commit", false],
  ["git commit && npm test", false],
])("whether the commit in %j waits for the tests: %s", (line, expected) => {
  const commit = parseShell(line).commands.find(({ text }) => text === "git commit");
  expect(isAmong("npm test", commandsIn(commit.after))).toBe(expected);
});

test("only a line that may write is worth a look at the working tree", () => {
  const writes = (line) => mayWriteFiles(parseShell(line));
  expect(["ls -la | head", "git diff 2>/dev/null", "go test ./...", "sed -n 1p a"].filter(writes)).toEqual([]);
  expect(["sed -i s/a/b/ a", "echo a > b", "python fix.py", "find . -delete"].filter((line) => !writes(line))).toEqual(
    [],
  );
});

test("no text, however broken, makes the parser throw", () => {
  const piece = fc.constantFrom(..."\"'`(){}$\\|&;<>#\n ", "$(", "<<E", "bash -c ", "sudo ", "if ", "git");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => Array.isArray(parseShell(pieces.join("")).commands)),
    { seed: 1, numRuns: 500 },
  );
});
