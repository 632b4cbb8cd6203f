#include "formats/tools/extra_labels.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

#include "base/text.h"

namespace nightjar {
namespace {

std::string ExtraOf(const JsonNode& bench) {
  const JsonNode extra = bench["extra"];
  return extra.IsObject() || extra.IsArray() ? "" : extra.Text();
}

// The first line of "extra", if it says what was measured. Empty if it reports on the measurement, as "iterations: 12"
// or "mean 1.5 ms" do: that would give another name in each run.
std::string LabelOf(const JsonNode& bench) {
  static const RE2 figures(
      R"((?i)[[:cntrl:]]|±|[=:] *\d+\.\d|\d\.\d+ *(?:%|[nuµm]?s\b|[kmg]i?b\b|ops)|\d\d:\d\d|\d (?:times|iterations|samples|rounds|runs)\b)"
      R"(|\b(?:iterations?|samples?|rounds?|runs?|repetitions?|attempt|trial|mean|median|avg|stddev|min|max)[ :=#]+\d)");
  constexpr size_t kMaxLabelBytes = 300;
  const std::string extra = ExtraOf(bench);
  const std::string label(Trim(extra.substr(0, extra.find('\n'))));
  return label.size() > kMaxLabelBytes || RE2::PartialMatch(label, figures) ? "" : label;
}

}  // namespace

void ExtraLabels::Note(const JsonNode& benches) {
  ++runs_;
  benches.ForEachItem([&](const JsonNode& bench) {
    Uses& uses = uses_by_name_[bench["name"].Text()];
    const std::string label = LabelOf(bench);
    if (std::exchange(uses.last_run, runs_) != runs_) {
      ++uses.runs;
      uses.first_label = label;
    }
    uses.is_shared = uses.is_shared || label != uses.first_label;
    ++uses.count;
    uses.labels.insert(label);
  });
}

bool ExtraLabels::HasLabels(const std::string& name) const {
  const auto found = uses_by_name_.find(name);
  if (found == uses_by_name_.end() || !found->second.is_shared) return false;
  // A label that says what was measured comes again in the next run. One that holds a figure rarely does, so
  // a quarter of the uses must be repeats.
  const Uses& uses = found->second;
  return uses.runs == 1 || 4 * uses.labels.size() <= 3 * uses.count;
}

std::string ExtraLabels::Name(const JsonNode& bench) const {
  const std::string name = bench["name"].Text();
  const std::string label = HasLabels(name) ? LabelOf(bench) : "";
  return label.empty() ? name : fmt::format("{} ({})", name, label);
}

void ExtraLabels::Warn(const JsonNode& benches, ResultsBuilder& builder) const {
  std::unordered_map<std::string, std::string> extras;
  bool warned_of_merging = false;
  // A history shows whether its labels last.
  bool warned_of_labels = runs_ > 1;
  benches.ForEachItem([&](const JsonNode& bench) {
    const std::string extra = ExtraOf(bench);
    const auto& [name, first_extra] = *extras.try_emplace(Name(bench), extra).first;
    if (first_extra != extra && !std::exchange(warned_of_merging, true)) {
      builder.Warn(fmt::format("benchmarks that differ in \"extra\" share the name {}, and count as repetitions of one",
                               Quoted(name)));
    }
    if (name != bench["name"].Text() && !std::exchange(warned_of_labels, true)) {
      builder.Warn(fmt::format("{} is named after its \"extra\", as it shares its name; keep that the same in each run",
                               Quoted(name)));
    }
  });
}

}  // namespace nightjar
