#include "formats/rules/rules_reader.h"

#include <doctest/doctest.h>

#include <map>

#include "support/checks.h"

namespace nightjar {
namespace {

Rules RulesAmong(const std::map<std::string, std::string>& files) {
  return ReadRules("ci/own.toml", [&](const std::string& path) {
    if (!files.contains(path)) throw InputError(path + ": cannot read");
    return files.at(path);
  });
}

Rules OwnRules(const std::string& text) { return RulesAmong({{"ci/own.toml", text}}); }

Band BandIn(const Rules& rules, const std::string& metric) {
  const MetricRule* rule = rules.FindMetric(metric);
  return rule == nullptr ? Band{} : rule->band.value_or(Band{});
}

TEST_CASE("a rules file extends generic unless it says otherwise") {
  CHECK(OwnRules("").judge == JudgeKind::kLearned);
  CHECK(OwnRules("extends = 'keeper'").judge == JudgeKind::kBands);
  CHECK(OwnRules("").hash != OwnRules("# A remark").hash);
  CHECK(OwnRules("\xEF\xBB\xBFjudge = 'bands'\r\n").judge == JudgeKind::kBands);
}

TEST_CASE("an override changes only the keys that it has, and may use an alias") {
  const Rules rules = OwnRules("extends = 'keeper'\nmetrics.read_p99.clean = 20\n[[confounds]]\npr = 7");
  CHECK(BandIn(rules, "read_p99_ms").clean == 20);
  CHECK(BandIn(rules, "read_p99_ms").watch == 30);
  CHECK(rules.confounds.size() == ReadRules("keeper").confounds.size() + 1);
}

TEST_CASE("a metric that a glob covered keeps its direction and that direction's band") {
  const Rules rules = OwnRules("metrics.boot_ms.watch = 50");
  CHECK(rules.DirectionOf("boot_ms", Direction::kUnknown) == Direction::kLower);
  CHECK(BandIn(rules, "boot_ms").clean == 10);
  CHECK(BandIn(rules, "boot_ms").watch == 50);
}

TEST_CASE("a file extends the one beside it") {
  const Rules rules = RulesAmong({{"ci/own.toml", "extends = 'team.toml'\npool.min_runs = 4"},
                                  {"ci/team.toml", "extends = 'keeper'\npool = {min_runs = 3, widen_weeks = 2}"}});
  CHECK(rules.pool_min_runs == 4);
  CHECK(rules.pool_widen_weeks == 2);
  CHECK(rules.counters.size() == 4);
  CHECK(rules.name == "own.toml");
  CHECK_HOLDS(RefusalOf([] {
                RulesAmong({{"ci/own.toml", "extends = 'team.toml'"}, {"ci/team.toml", "\njudg = 1"}});
              }),
              "ci/team.toml:2: judg");
}

TEST_CASE("a mistake in the rules is refused with its line") {
  const std::pair<const char*, const char*> cases[] = {
      {"\n[adjacent]\nmax_gaps = 3", "3: adjacent.max_gaps: unknown key; did you mean \"max_gap\"?"},
      {"[metrics.rps]\nclena = 3", "2: metrics.rps.clena: unknown key; did you mean \"clean\"?"},
      {"\n[[confound]]\npr = 1", "2: confound: unknown key; did you mean \"confounds\"?"},
      {"judge = 'vibes'", "1: judge: \"vibes\" is not one of: bands, learned"},
      {"judge = “bands”", "curly quotes"},
      {"\n\n[pool", "3: "},
      {"[pool]\nmin_runs = 0", "2: pool.min_runs: must be a whole number from 1"},
      {"[pool]\nmin_runs = 2.5", "2: pool.min_runs: must be a whole number"},
      {"[pool]\none_vote_per_pr = 'yes'", "2: pool.one_vote_per_pr: must be true or false"},
      {"[metrics.rps]\nclean = 20\nwatch = 10", "3: metrics.rps.watch: watch (10) cannot end before clean (20)"},
      {"[metrics.rps]\nclean = -5", "2: metrics.rps.clean: must be a number from 0"},
      {"[metrics.rps]\nclean = nan", "2: metrics.rps.clean: must be a number"},
      {"[metrics.rps]\nwatch = 100", "2: metrics.rps.watch: a value cannot fall by more than 100 %"},
      {"[metrics.rps]\nscale = 'points'\nclean = 0", "3: metrics.rps.clean: must be above 0"},
      {"\n[metrics.widgets]\nclean = 1", "2: metrics.widgets.watch: a band needs both"},
      {"\n[metrics.widgets]\nclean = 1\nwatch = 2", "2: metrics.widgets.better: a band needs"},
      {"[metrics]\nrps = 5", "2: metrics.rps: must be a table"},
      {"[suspicion]\nharness_paths = 'bench/'", "2: suspicion.harness_paths: must be a list"},
      {"\n[[confounds]]\nreason = 'why'", "2: confounds.pr: a confound needs either pr or commit"},
      {"[[confounds]]\ncommit = 'abc'", "2: confounds.commit: must be 7 or more"},
      {"[[identities]]\nascending = ['a']", "2: identities.ascending: an identity needs"},
      {"kinds = [{name = 'a'},\n{name = 'a'}]", "2: kinds.name: an earlier kind has this name"},
      {"kinds = [{name = 'a', suffix = '-fault'},\n{name = 'b', suffix = '-no-fault'}]",
       "2: kinds.suffix: can never match"},
      {"extends = 'keper'", "1: extends: \"keper\" is not"},
      {"\nextends = 'gone.toml'", "2: extends: ci/gone.toml: cannot read"},
      {"extends = 'own.toml'", "1: extends: the files extend each other in a circle"},
  };
  for (const auto& one : cases) {
    const std::string refusal = RefusalOf([&] { OwnRules(one.first); });
    CHECK(refusal.starts_with("ci/own.toml:"));
    CHECK_HOLDS(refusal, one.second);
  }
}

TEST_CASE("Keeper's scenario names choose its rules, but only with a kind") {
  CHECK(DefaultRulesFor({{"sort"}, {"latency-wan-fault"}}) == "keeper");
  CHECK(DefaultRulesFor({{"read"}, {"sort-no-fault"}}) == "generic");
}

}  // namespace
}  // namespace nightjar
