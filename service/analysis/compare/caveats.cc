#include "analysis/compare/caveats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/json_writer.h"
#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr size_t kMostOfAKind = 3;

template <typename Predicate>
std::vector<std::string> LabelsWhere(const Catalog& catalog, std::span<const Row> rows, Predicate wanted) {
  std::vector<std::string> labels;
  for (const Row& row : rows) {
    if (wanted(row) && catalog[row.series].Decides()) labels.push_back(SeriesLabel(catalog[row.series]));
  }
  return labels;
}

std::string WitnessName(const Catalog& catalog, std::span<const Row> rows, Note note) {
  const auto found = std::find_if(rows.begin(), rows.end(), [&](const Row& row) { return row.notes.Has(note); });
  return Code(catalog[found->series].rule->witness);
}

void AddWindowCaveats(const Project& project, const Window& window, std::vector<std::string>& caveats) {
  for (const Confound* confound : window.confounds) {
    caveats.push_back(
        fmt::format("{} is a known change to the benchmark harness{}. The rows that it moves count as watch at most, "
                    "and never as a gain.",
                    Code(confound->pr ? fmt::format("#{}", *confound->pr) : std::string(ShortCommit(confound->commit))),
                    confound->reason.empty() ? "" : " (" + Code(confound->reason) + ")"));
  }
  for (const SuspectedConfound& suspected : window.suspected) {
    if (suspected.harness_files.empty()) continue;
    caveats.push_back(
        fmt::format("The benchmark harness changed at {} ({}), so the move in {} may not be the product's.",
                    Code(ShortCommit(project.CommitAt(suspected.place))), ListOfNames(suspected.harness_files),
                    ListOfNames(suspected.metrics)));
  }
}

void AddSynchronisedSteps(std::span<const Window> windows, std::vector<std::string>& caveats) {
  std::set<std::string> metrics;
  std::set<size_t> counts;
  for (const Window& window : windows) {
    for (const SuspectedConfound& suspected : window.suspected) {
      if (!suspected.harness_files.empty()) continue;
      metrics.insert(suspected.metrics.begin(), suspected.metrics.end());
      counts.insert(suspected.scenarios.size());
    }
  }
  if (metrics.empty()) return;
  caveats.push_back(
      fmt::format("{}{} stepped the same way in {}{} at once, which a change of harness or machine can also do.",
                  ListOfNames({metrics.begin(), metrics.end()}), metrics.size() > 1 ? " each" : "",
                  Counted(*counts.begin(), "scenario"), counts.size() > 1 ? " or more" : ""));
}

void AddSuspectData(const Project& project, std::span<const Window> windows, std::vector<std::string>& caveats) {
  std::set<std::string> broken;
  std::set<std::string> improved;
  for (const Window& window : windows) {
    broken.insert(window.broken_identities.begin(), window.broken_identities.end());
    for (const SeriesId id : window.beyond_belief) improved.insert(SeriesLabel(project.catalog()[id]));
  }
  std::vector<std::string> clauses(broken.begin(), std::next(broken.begin(), std::min(broken.size(), kMostOfAKind)));
  if (clauses.size() < broken.size()) clauses.push_back(fmt::format("and so on, {} in all", broken.size()));
  if (!improved.empty()) {
    clauses.push_back(fmt::format("{} improved {}-fold or more", ListOfNames({improved.begin(), improved.end()}, 2),
                                  project.rules().unbelievable_factor));
  }
  if (!clauses.empty()) {
    caveats.push_back(fmt::format("Suspect data, which earns no credit: {}.", fmt::join(clauses, "; ")));
  }
}

void AddRowCaveats(const Project& project, std::span<const Row> rows, std::vector<std::string>& caveats) {
  const Catalog& catalog = project.catalog();
  const auto add = [&](const auto& wanted, const auto& sentence) {
    if (const auto labels = LabelsWhere(catalog, rows, wanted); !labels.empty()) {
      caveats.push_back(sentence(ListOfNames(labels)));
    }
  };
  const auto noted = [](Note note) { return [note](const Row& row) { return row.notes.Has(note); }; };
  add(noted(Note::kMissing), [](const auto& list) { return "Reported before, but missing after: " + list + "."; });
  add(noted(Note::kNotCorroborated), [&](const auto& list) {
    return fmt::format("{} moved, but {} did not move with it. That is no change in the product, good or bad.", list,
                       WitnessName(catalog, rows, Note::kNotCorroborated));
  });
  add(noted(Note::kUnchecked), [&](const auto& list) {
    return fmt::format("{} could not be checked against {}, which was not reported on both sides.", list,
                       WitnessName(catalog, rows, Note::kUnchecked));
  });
  const auto left_to_bands = [&](bool young) {
    return [&project, young](const Row& row) {
      return row.notes.Has(Note::kShortHistory) && row.Moved() &&
             std::cmp_less(project.timeline()[row.series].From(row.post_place), project.rules().learned.min_history) ==
                 young;
    };
  };
  add(left_to_bands(false), [](const auto& list) {
    return "Earlier values of zero or less hide the noise of " + list + ", so fixed bands decided.";
  });
  add(left_to_bands(true),
      [](const auto& list) { return "Too little history to know the noise of " + list + ", so fixed bands decided."; });
  add(noted(Note::kMachineSlow), [](const auto& list) {
    return "Most of the suite moved that night, as on a slow machine, and so did " + list + ".";
  });
  add(noted(Note::kFamiliar),
      [](const auto& list) { return "Far beyond its usual noise, but as bad on a few earlier nights: " + list + "."; });
  add(noted(Note::kRebound), [](const auto& list) {
    return "The baseline was an odd night for " + list + "; the value after is the usual one.";
  });
  add([](const Row& row) { return row.status == Status::kClean && row.confirmation == Confirmation::kRecovered; },
      [](const auto& list) { return "Worse for one nightly, then recovered: " + list + "."; });
}

}  // namespace

std::string SeriesLabel(const Series& series) { return ScenarioLabel(series) + " " + series.metric; }

std::vector<std::string> CheckCaveats(const Project& project, std::span<const Window> windows,
                                      std::span<const Row> rows) {
  std::vector<std::string> all;
  AddRowCaveats(project, rows, all);
  for (const Window& window : windows) AddWindowCaveats(project, window, all);
  AddSynchronisedSteps(windows, all);
  AddSuspectData(project, windows, all);
  // Windows overlap, and so would their sentences.
  std::vector<std::string> caveats;
  for (std::string& caveat : all) {
    if (std::count(caveats.begin(), caveats.end(), caveat) == 0) caveats.push_back(std::move(caveat));
  }
  return caveats;
}

std::vector<std::string> AdjacentCaveats(const Project& project, const Adjacent& adjacent) {
  std::vector<std::string> caveats = CheckCaveats(project, adjacent.windows, adjacent.rows);
  std::vector<std::string> cleared;
  cleared.reserve(adjacent.baseline_failures.size());
  for (const Failure& failure : adjacent.baseline_failures) {
    cleared.push_back(SeriesLabel(project.catalog()[failure.series]));
  }
  if (!cleared.empty()) {
    caveats.push_back(fmt::format("A failure counter was non-zero in the baseline, which did not contain this PR: {}.",
                                  ListOfNames(cleared)));
  }
  for (const int kind : adjacent.awaited_kinds) {
    caveats.push_back(fmt::format("No {} nightly contains this PR yet, so those scenarios are still to be judged.",
                                  Code(project.rules().kinds[kind].name)));
  }
  std::vector<bool> unjudged(project.rules().kinds.size());
  for (const Row& row : adjacent.rows) {
    const SeriesInfo& series = project.catalog()[row.series];
    const bool awaited = std::count(adjacent.awaited_kinds.begin(), adjacent.awaited_kinds.end(), series.kind) > 0;
    const bool in_reach = row.fallback != Fallback::kNone && row.post_place <= adjacent.last_place;
    if (!series.band || !in_reach || awaited || unjudged[series.kind]) continue;
    unjudged[series.kind] = true;
    caveats.push_back(fmt::format("No {} nightly ran {} this PR, so those scenarios are not judged.",
                                  Code(project.rules().kinds[series.kind].name),
                                  row.fallback == Fallback::kPre ? "before" : "after"));
  }
  return caveats;
}

std::string RulesEntry(const Project& project, const SuspectedConfound& suspected) {
  // A JSON string or list of strings is a TOML one too.
  const auto toml = [](const auto& value) {
    std::string text;
    JsonWriter(text).Value(value);
    // No name may spell a comment's marker, and TOML forbids a raw DEL.
    std::string safe;
    for (const char c : text) safe += c == '<' ? "\\u003c" : c == 0x7F ? "\\u007f" : std::string(1, c);
    return safe;
  };
  constexpr size_t kMostNames = 30;
  constexpr size_t kMostBytes = 3000;
  const auto list = [&](const std::vector<std::string>& names) {
    std::string text = names.size() > kMostNames ? "" : toml(names);
    return text.empty() || text.size() > kMostBytes ? R"(["*"])" : text;
  };
  const std::string reason = suspected.harness_files.empty()
                                 ? "a synchronised step"
                                 : "a change to " + Shorten(suspected.harness_files.front(), 120);
  return fmt::format("[[confounds]]\ncommit = \"{}\"\nmetrics = {}\nscenarios = {}\nreason = {}",
                     project.CommitAt(suspected.place), list(suspected.metrics), list(suspected.scenarios),
                     toml(reason));
}

}  // namespace nightjar
