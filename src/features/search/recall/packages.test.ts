import { expect, test } from "vitest";
import { packagesAddedTo, packagesInstalledBy, productKeysOf } from "./packages.ts";

test.each([
  ["npm install mongodb", ["mongodb"]],
  ["npm i -D jest@29 @types/jest", ["jest", "@types/jest"]],
  ["pnpm --filter web add moment", ["moment"]],
  ["npm install --workspace mongodb pg", ["pg"]],
  ["uv pip install pymongo[srv]>=4", ["pymongo"]],
  ["pip install -r requirements.txt", []],
  ["go get github.com/gin-gonic/gin@latest", ["github.com/gin-gonic/gin"]],
  ["cargo add tokio --features full", ["tokio"]],
  ["npm install", []],
  ["npm uninstall mongodb", []],
  ["npm run install mongodb", []],
])("%s installs %j", (command, packages) => {
  expect(packagesInstalledBy(command.split(" "))).toEqual(packages);
});

test.each([
  ["package.json", '{"dependencies":{"pg":"1"}}', '{"dependencies":{"pg":"2","added":"1"},"scripts":{"x":"1"}}'],
  ["requirements-dev.txt", "pg\n", "pg==2\n# other\nadded>=1\n"],
  ["pyproject.toml", 'dependencies = ["pg"]', 'dependencies = ["pg>=2", "added>=1"]'],
  ["Cargo.toml", '[dependencies]\npg = "1"', '[dependencies]\npg = "2"\nadded = { version = "1" }'],
  ["api/go.mod", "require (\n\tpg v1\n)", "require (\n\tpg v2\n\tadded v1\n\tother v1 // indirect\n)"],
  ["Gemfile", "gem 'pg'", "gem 'pg'\n# gem 'other'\ngem \"added\""],
])("finds the one package that an edit adds to %s, however it is saved", (path, before, after) => {
  expect(packagesAddedTo(path, before, after)).toEqual(["added"]);
  expect(packagesAddedTo(path, `\uFEFF${before}`, `\uFEFF${after.replaceAll("\n", "\r\n")}`)).toEqual(["added"]);
});

test.each([
  ["Moment.js", "moment", true],
  ["MongoDB", "pymongo", true],
  ["Kafka", "kafkajs", true],
  ["Apollo", "@apollo/client", true],
  ["Gin", "github.com/gin-gonic/gin", true],
  ["React", "react-query", false],
  ["Redux", "redis", false],
])("%s and %s are one product: %s", (prose, name, isSame) => {
  expect(productKeysOf(prose).some((key) => productKeysOf(name).includes(key))).toBe(isSame);
});
