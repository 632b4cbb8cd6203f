#include "bot/config/config.h"

#include <doctest/doctest.h>

#include "base/file.h"
#include "support/checks.h"
#include "support/scratch.h"

namespace nightjar {
namespace {

const std::string kOneRepo = "[[repos]]\nname = \"acme/keeper\"\nbranches = [\"master\"]\n";

Config ConfigFrom(const Scratch& scratch, const std::string& text) {
  WriteFile(scratch / "nightjar.toml", text);
  return ReadConfig(scratch / "nightjar.toml");
}

}  // namespace

TEST_CASE("a configuration's defaults, and paths that start at its folder") {
  const Scratch scratch;
  const Config config =
      ConfigFrom(scratch, kOneRepo + "clone_url = \"clone\"\ncomment_since = 2026-03-25T02:00:00+02:00\n");
  CHECK(config.database == scratch / "data/nightjar.db");
  CHECK(config.forge.web_url == "https://github.com");
  CHECK(config.limits.results_bytes == 64 << 20);
  CHECK(config.repos.at(0).clone_url == scratch / "clone");
  CHECK(config.repos[0].comment_since == ParseIsoTime("2026-03-25"));
  CHECK(config.repos[0].rules.name == "generic");
  CHECK(ConfigFrom(scratch, "[forge]\napi_url = \"https://git.test/api/v3/\"\n" + kOneRepo).forge.web_url ==
        "https://git.test");
  CHECK(ConfigFrom(scratch, "listen = \"[::1]:9\"\n" + kOneRepo).host == "::1");
}

TEST_CASE("a wrong configuration is refused with its line") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"pol_seconds = 1\n" + kOneRepo, ":1: pol_seconds: unknown key; did you mean \"poll_seconds\"?"},
      {"listen = \"8080\"\n" + kOneRepo, ":1: listen: must be a host and a port"},
      {"poll_seconds = 0\n" + kOneRepo, ":1: poll_seconds: must be a number"},
      {"database = \"mysql://x\"\n" + kOneRepo, ":1: database: must start with postgresql://"},
      {"[forge]\nkind = \"gitea\"\n" + kOneRepo, "forge.api_url: Gitea's ends with /api/v1"},
      {"[forge]\napi_url = \"api.github.com\"\n" + kOneRepo, ":2: forge.api_url: a URL must start with"},
      {kOneRepo + "comment_on = \"bad\"\n", ":4: repos.comment_on: \"bad\" is not one of: all, watch, regression"},
      {kOneRepo + "rules = \"keper\"\n", ":4: repos.rules: \"keper\" is neither"},
      {kOneRepo + "rules_path = \"../rules.toml\"\n", ":4: repos.rules_path: must be a .toml file inside"},
      {kOneRepo + "rules_path = \"/etc/rules.toml\"\n", ":4: repos.rules_path: must be a .toml file inside"},
      {kOneRepo + "rules_path = \"keeper\"\n", ":4: repos.rules_path: must be a .toml file inside"},
      {kOneRepo + kOneRepo, ":5: repos.name: this repository is listed twice"},
      {"[[repos]]\nname = \"a/b\"\nbranches = [\"release/*\"]\n", ":3: repos.branches"},
      {"[[repos]]\nname = \"keeper\"\n", ":2: repos.name"},
      {"", "at least one [[repos]]"}};
  for (const auto& one : cases) CHECK_HOLDS(RefusalOf([&] { ConfigFrom(scratch, one.first); }), one.second);
}

TEST_CASE("a password in the configuration is masked from then on") {
  const Scratch scratch;
  ConfigFrom(scratch, "database = \"postgresql://user:first-password@db/n\"\n" + kOneRepo +
                          "clone_url = \"https://u:second-password@git.test/r\"\n");
  CHECK(Redact("first-password, second-password") == "***, ***");
}

}  // namespace nightjar
