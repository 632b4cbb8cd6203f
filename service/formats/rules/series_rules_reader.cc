#include "formats/rules/series_rules_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/markdown.h"
#include "base/text.h"
#include "formats/text/fields.h"

namespace nightjar {
namespace {

// An empty list would match everything, which is the opposite of what it says.
std::vector<std::string> ReadSeriesGlobs(TomlTable& table, const std::string& key) {
  const auto globs = table.Strings(key);
  if (globs && globs->empty()) table.Fail(key, "the list is empty; to match everything, leave the key out");
  return globs.value_or(std::vector<std::string>());
}

void CheckSeriesBand(const TomlTable& table, const SeriesRule& entry) {
  if (entry.clean && entry.watch && *entry.watch < *entry.clean) {
    table.Fail("watch", fmt::format("watch ({}) cannot end before clean ({}) does", *entry.watch, *entry.clean));
  }
  if (entry.better == Direction::kHigher && entry.watch >= 100) {
    table.Fail("watch", "a value cannot fall by more than 100 %, so nothing would ever be a regression");
  }
}

void CheckOwners(const TomlTable& table, const std::vector<std::string>& owners) {
  constexpr size_t kMaxOwnerBytes = 200;
  for (const std::string& owner : owners) {
    if (owner.size() <= kMaxOwnerBytes && OneLine(owner) == owner && owner.find(' ') == std::string::npos) continue;
    table.Fail("owners", fmt::format(R"({} is not one name, such as "@alice" or "@acme/ingest")", Quoted(owner)));
  }
}

SeriesRule ReadSeriesRule(TomlTable& table, const std::string& name) {
  SeriesRule entry{.source = fmt::format("{}:{}", name, table.Line()),
                   .scenarios = ReadSeriesGlobs(table, "scenarios"),
                   .metrics = ReadSeriesGlobs(table, "metrics"),
                   .backends = ReadSeriesGlobs(table, "backends"),
                   .testbeds = ReadSeriesGlobs(table, "testbeds"),
                   .mute = table.String("mute"),
                   .until = table.DateTime("until"),
                   .retired = table.Bool("retired"),
                   .judge = ReadJudge(table),
                   .clean = table.Number("clean", 0, kMaxBandEdge),
                   .watch = table.Number("watch", 0, kMaxBandEdge),
                   .min_change_pct = table.Number("min_change_pct", 0, kMaxBandEdge),
                   .min_change_abs = table.Number("min_change_abs", 0, kMaxBandEdge),
                   .owners = table.Strings("owners")};
  if (const auto better = table.Choice("better", {"higher", "lower"})) entry.better = ReadDirection(*better);
  table.Finish();
  CheckSeriesBand(table, entry);
  if (entry.owners) CheckOwners(table, *entry.owners);
  return entry;
}

}  // namespace

std::optional<JudgeKind> ReadJudge(TomlTable& table) {
  const auto judge = table.Choice("judge", {"bands", "learned"});
  if (!judge) return std::nullopt;
  return *judge == "bands" ? JudgeKind::kBands : JudgeKind::kLearned;
}

void ReadSeriesRules(TomlTable& file, const std::string& name, std::vector<SeriesRule>& entries) {
  const auto mutes = [](const SeriesRule& entry) { return entry.mute && !entry.mute->empty(); };
  for (TomlTable& table : file.Tables("series")) {
    entries.push_back(ReadSeriesRule(table, name));
    if (entries.back().until && std::ranges::none_of(entries, mutes)) {
      table.Fail("until", R"(ends a mute, but nothing is muted; add mute = "the reason")");
    }
  }
}

}  // namespace nightjar
