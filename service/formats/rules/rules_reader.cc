#include "formats/rules/rules_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "base/crypto.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/rules/learned_rules_reader.h"
#include "formats/rules/series_rules_reader.h"
#include "formats/rules/toml_table.h"
#include "formats/text/fields.h"
#include "formats/text/units.h"

namespace nightjar {
namespace {

constexpr int kMaxExtends = 8;
constexpr size_t kMaxKinds = 16;

template <typename Rule>
Rule& RuleNamed(std::vector<Rule>& rules, const std::string& name) {
  const auto found = std::find_if(rules.begin(), rules.end(), [&](const Rule& rule) { return rule.name == name; });
  return found != rules.end() ? *found : rules.emplace_back(Rule{.name = name});
}

// Reads the keys that the table has over `inherited`.
std::optional<Band> ReadBand(TomlTable& table, Direction better, const std::optional<Band>& inherited) {
  const auto clean = table.Number("clean", 0, kMaxBandEdge);
  const auto watch = table.Number("watch", 0, kMaxBandEdge);
  const auto scale = table.Choice("scale", {"percent", "points"});
  table.Finish();
  if (!clean && !watch && !scale) return std::nullopt;
  if (!inherited && !(clean && watch)) table.Fail(clean ? "watch" : "clean", "a band needs both clean and watch");
  Band band = inherited.value_or(Band{});
  Override(band.clean, clean);
  Override(band.watch, watch);
  band.by_user = true;
  if (scale) band.in_points = *scale == "points";
  if (band.watch < band.clean) {
    table.Fail(watch ? "watch" : "clean",
               fmt::format("watch ({}) cannot end before clean ({}) does", band.watch, band.clean));
  }
  if (better == Direction::kHigher && !band.in_points && band.watch >= 100) {
    table.Fail("watch", "a value cannot fall by more than 100 %, so nothing would ever be a regression");
  }
  if (band.in_points && band.clean == 0) table.Fail("clean", "must be above 0 in points, or no change is flagged too");
  return band;
}

std::optional<Band> BandOfDirection(const Rules& rules, Direction better) {
  const auto found = rules.direction_bands.find(better);
  return found == rules.direction_bands.end() ? std::nullopt : std::optional(found->second);
}

void ReadDirectionBands(TomlTable& directions, Rules& rules) {
  for (const Direction better : {Direction::kHigher, Direction::kLower}) {
    auto table = directions.Table(std::string(*DirectionName(better)));
    if (!table) continue;
    if (const auto band = ReadBand(*table, better, BandOfDirection(rules, better))) {
      rules.direction_bands[better] = *band;
    }
  }
}

void ReadMetricRule(TomlTable table, const std::string& name, Rules& rules) {
  // A metric that a glob covered keeps what the glob gave it.
  if (const MetricRule* covering = rules.FindMetric(name); covering != nullptr && covering->name != name) {
    MetricRule copy = *covering;
    copy.name = name;
    copy.aliases.clear();
    rules.metrics.push_back(std::move(copy));
  }
  MetricRule& rule = RuleNamed(rules.metrics, name);
  Override(rule.aliases, table.Strings("aliases"));
  Override(rule.unit, table.String("unit"));
  const Unit unit = ParseUnit(rule.unit);
  rule.base_unit = unit.base;
  rule.unit_size = unit.factor;
  Override(rule.info, table.Bool("info"));
  // A band that the user writes is meant to apply.
  if (table.Number("clean", 0, kMaxBandEdge) || table.Number("watch", 0, kMaxBandEdge)) rule.info_in.clear();
  Override(rule.info_in, table.Strings("info_in"));
  Override(rule.quoted, table.Bool("quoted"));
  Override(rule.witness, table.String("witness"));
  Override(rule.witness_pct, table.Number("witness_pct", 0, kMaxBandEdge));
  if (const auto pct = table.Number("warn_pct", 0, kMaxBandEdge)) rule.warn_pct = pct;
  if (const auto better = table.Choice("better", {"higher", "lower", "unknown"})) {
    rule.better = ReadDirection(*better);
  }
  if (const auto band = ReadBand(table, rule.better, rule.band ? rule.band : BandOfDirection(rules, rule.better))) {
    rule.band = band;
  }
  if (rule.band && rule.better == Direction::kUnknown) table.Fail("better", R"(a band needs "higher" or "lower")");
}

void ReadCounterRule(TomlTable table, CounterRule& rule) {
  Override(rule.aliases, table.Strings("aliases"));
  Override(rule.zero_if_ran, table.Bool("zero_if_ran"));
  table.Finish();
}

KindRule ReadKindRule(TomlTable& table, const std::vector<KindRule>& earlier) {
  KindRule kind{table.String("name").value_or(""), table.String("suffix").value_or("")};
  table.Finish();
  if (kind.name.empty()) table.Fail("name", "a kind needs a name");
  for (const KindRule& other : earlier) {
    if (other.name == kind.name) table.Fail("name", "an earlier kind has this name");
    if (!other.suffix.empty() && kind.suffix.ends_with(other.suffix)) {
      table.Fail("suffix", fmt::format("can never match, as {} comes first; swap them", Quoted(other.suffix)));
    }
  }
  return kind;
}

Confound ReadConfound(TomlTable& table) {
  Confound confound{.pr = PrNumber::IfAny(table.Integer("pr", 1, std::numeric_limits<int>::max())),
                    .commit = Lower(table.String("commit").value_or(""))};
  Override(confound.metrics, table.Strings("metrics"));
  Override(confound.scenarios, table.Strings("scenarios"));
  Override(confound.backends, table.Strings("backends"));
  Override(confound.reason, table.String("reason"));
  table.Finish();
  if (confound.pr.has_value() != confound.commit.empty()) table.Fail("pr", "a confound needs either pr or commit");
  if (!confound.pr && !IsCommitPrefix(confound.commit)) table.Fail("commit", "must be 7 or more hexadecimal digits");
  return confound;
}

Identity ReadIdentity(TomlTable& table) {
  Identity identity;
  Override(identity.ascending, table.Strings("ascending"));
  Override(identity.product, table.Strings("product"));
  Override(identity.equals, table.String("equals"));
  Override(identity.tolerance_pct, table.Number("tolerance_pct", 0, 100));
  table.Finish();
  const bool ordered = identity.ascending.size() >= 2 && identity.product.empty() && identity.equals.empty();
  const bool multiplied = identity.ascending.empty() && !identity.product.empty() && !identity.equals.empty();
  if (!ordered && !multiplied) {
    table.Fail("ascending", "an identity needs either ascending, with two metrics or more, or product and equals");
  }
  return identity;
}

void ReadMethodNumbers(TomlTable& file, Rules& rules) {
  const auto section = [&](const std::string& key, const auto& read) {
    if (auto table = file.Table(key)) {
      read(*table);
      table->Finish();
    }
  };
  section("adjacent", [&](TomlTable& table) {
    Override(rules.max_gap, table.Integer("max_gap", 1, 1000));
    Override(rules.await_nightlies, table.Integer("await_nightlies", 0, 1000));
  });
  section("pool", [&](TomlTable& table) {
    Override(rules.pool_min_runs, table.Integer("min_runs", 1, 1000));
    Override(rules.pool_widen_weeks, table.Integer("widen_weeks", 0, 52));
    Override(rules.one_vote_per_pr, table.Bool("one_vote_per_pr"));
    if (const auto against = table.Choice("against", {"pool", "nightly"})) {
      rules.pool_against_nightly = *against == "nightly";
    }
  });
  section("range", [&](TomlTable& table) { Override(rules.range_median_of, table.Integer("median_of", 1, 100)); });
  section("suspicion", [&](TomlTable& table) {
    Override(rules.harness_paths, table.Strings("harness_paths"));
    Override(rules.synchronised_scenarios, table.Integer("synchronised_scenarios", 2, 1'000'000));
    Override(rules.unbelievable_factor, table.Number("unbelievable_factor", 1.1, 1e9));
  });
  section("suspects", [&](TomlTable& table) {
    Override(rules.inert_paths, table.Strings("inert_paths"));
    Override(rules.max_alarmed, table.Integer("max_alarmed", 0, 1'000'000));
  });
  section("renames", [&](TomlTable& table) {
    for (const std::string& from : table.Keys()) {
      const std::string to = table.String(from).value_or("");
      const auto stars = [](const std::string& name) { return std::count(name.begin(), name.end(), '*'); };
      if (to.empty() || stars(from) > 1 || stars(to) > stars(from)) {
        table.Fail(from, "needs a new name; the old one may have one *, and then the new one may too");
      }
      rules.renames.emplace_back(from, to);
    }
  });
  section("directions", [&](TomlTable& table) { ReadDirectionBands(table, rules); });
  section("learned", [&](TomlTable& table) { ReadLearnedRules(table, rules.learned); });
}

void ApplyRulesFile(TomlTable& file, Rules& rules) {
  Override(rules.judge, ReadJudge(file));
  Override(rules.known_scenarios, file.Strings("known_scenarios"));
  Override(rules.comment_paths, file.Strings("comment_paths"));
  ReadMethodNumbers(file, rules);
  if (auto kinds = file.Tables("kinds"); !kinds.empty()) {
    if (kinds.size() > kMaxKinds) file.Fail("kinds", fmt::format("at most {} kinds are allowed", kMaxKinds));
    rules.kinds.clear();
    for (TomlTable& kind : kinds) rules.kinds.push_back(ReadKindRule(kind, rules.kinds));
  }
  if (auto metrics = file.Table("metrics")) {
    for (const std::string& key : metrics->Keys()) {
      ReadMetricRule(*metrics->Table(key), std::string(rules.CanonicalMetric(key)), rules);
    }
  }
  if (auto counters = file.Table("counters")) {
    for (const std::string& key : counters->Keys()) {
      ReadCounterRule(*counters->Table(key), RuleNamed(rules.counters, key));
    }
  }
  ReadSeriesRules(file, rules.name, rules.series);
  for (TomlTable& table : file.Tables("confounds")) rules.confounds.push_back(ReadConfound(table));
  for (TomlTable& table : file.Tables("identities")) rules.identities.push_back(ReadIdentity(table));
  file.Finish();
}

// A band that `built_in` has under the same name, with the same edges, is not the user's own.
void DisownBandsOf(const Rules& built_in, Rules& rules) {
  const auto disown = [](const std::optional<Band>& original, Band& band) {
    if (original && original->clean == band.clean && original->watch == band.watch) band.by_user = false;
  };
  for (auto& [better, band] : rules.direction_bands) disown(BandOfDirection(built_in, better), band);
  for (MetricRule& rule : rules.metrics) {
    const auto original = std::ranges::find(built_in.metrics, rule.name, &MetricRule::name);
    if (rule.band && original != built_in.metrics.end()) disown(original->band, *rule.band);
  }
}

std::optional<std::string_view> BuiltInRulesText(const std::string& source) {
  if (source.find('/') != std::string::npos) return std::nullopt;
  return FindEmbedded(fmt::format("rules/{}.toml", source));
}

// Built-in rules have further files, of values that change none of their verdicts and so not their hash.
void ApplyBuiltInAdvice(const std::string& name, Rules& rules) {
  const std::string path = fmt::format("rules/advice/{}.toml", name);
  if (const auto text = FindEmbedded(path)) {
    TomlTable file = TomlTable::Parse(std::string(*text), path);
    ApplyRulesFile(file, rules);
  }
}

Rules ReadRulesChain(const std::string& source, const FileLoader& load, int depth) {
  const auto built_in = BuiltInRulesText(source);
  if (!built_in && !load) throw InputError(fmt::format("no rules are named {}", Quoted(source)));
  const std::string text = built_in ? std::string(*built_in) : load(source);
  TomlTable file = TomlTable::Parse(text, source);
  const std::string parent = file.String("extends").value_or(built_in ? "" : "generic");
  Rules rules;
  if (!built_in) {
    if (depth == kMaxExtends) file.Fail("extends", "the files extend each other in a circle");
    const std::string beside = (std::filesystem::path(source).parent_path() / parent).string();
    if (!IsBuiltInRules(parent) && !parent.ends_with(".toml")) {
      file.Fail("extends", fmt::format(R"({} is not "keeper", "generic" or a .toml file)", Quoted(parent)));
    }
    const auto load_parent = [&](const std::string& path) {
      try {
        return load(path);
      } catch (const InputError& error) {
        if (path != beside) throw;
        file.Fail("extends", error.what());
      }
    };
    rules = ReadRulesChain(IsBuiltInRules(parent) ? parent : beside, load_parent, depth + 1);
  }
  rules.name = std::filesystem::path(source).filename().string();
  ApplyRulesFile(file, rules);
  if (built_in) {
    ApplyBuiltInAdvice("common", rules);
    ApplyBuiltInAdvice(source, rules);
    DisownBandsOf(rules, rules);
  }
  rules.hash = Sha256(rules.hash + text).substr(0, 12);
  return rules;
}

}  // namespace

Rules ReadRules(const std::string& source, const FileLoader& load) {
  Rules rules = ReadRulesChain(source, load, 0);
  if (IsBuiltInRules(source)) return rules;
  // Many files begin as a copy of one of these.
  for (const std::string name : {"generic", "keeper"}) DisownBandsOf(ReadRulesChain(name, {}, 0), rules);
  return rules;
}

bool IsBuiltInRules(const std::string& source) { return BuiltInRulesText(source).has_value(); }

std::string DefaultRulesFor(const std::vector<Series>& series) {
  const Rules keeper = ReadRules("keeper");
  const bool known = std::any_of(series.begin(), series.end(), [&](const Series& one) {
    const std::string_view base = keeper.BaseName(one.scenario);
    return base != one.scenario && AnyGlobMatches(keeper.known_scenarios, base);
  });
  return known ? "keeper" : "generic";
}

}  // namespace nightjar
