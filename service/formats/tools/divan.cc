#include "formats/tools/divan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "formats/text/bad_value.h"
#include "formats/text/fields.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

constexpr std::string_view kDivanBar = "│";

// The root's name, and what stands between the columns.
const RE2& DivanHeader() {
  static const RE2 pattern(R"((?m)^ *(\S+) +fastest +(\S+) slowest +\S+ median +\S+ mean +\S+ samples +\S+ iters)");
  return pattern;
}

struct DivanRow {
  std::string_view head;  // The tree, the name, and the first column.
  std::string_view median;
  std::string_view samples;
};

// From the right, because the tree is drawn with the columns' bar too.
std::optional<DivanRow> SplitDivanRow(std::string_view line) {
  std::array<std::string_view, 5> cells;  // slowest, median, mean, samples, iters
  for (size_t i = cells.size(); i-- > 0;) {
    const size_t bar = line.rfind(kDivanBar);
    if (bar == std::string_view::npos) return std::nullopt;
    cells[i] = Trim(line.substr(bar + kDivanBar.size()));
    line = line.substr(0, bar);
  }
  return DivanRow{line, cells[1], cells[3]};
}

// Removes the tree's lines from a row that names a node, and returns the node's depth. Empty for another row.
std::optional<size_t> TakeDivanBranch(std::string_view& line) {
  static const RE2 branch(R"(((?:│  |   )*)[├╰]─ )");
  constexpr size_t kIndent = 3;
  re2::StringPiece rest(line.data(), line.size());
  std::string indent;
  if (!RE2::Consume(&rest, branch, &indent)) return std::nullopt;
  line = {rest.data(), rest.size()};
  RE2::GlobalReplace(&indent, "│", " ");
  return 1 + indent.size() / kIndent;
}

std::string_view WithoutLastWord(std::string_view text) {
  text = Trim(text);
  return Trim(text.substr(0, text.rfind(' ') + 1));
}

struct DivanCounter {
  std::string_view suffix;  // Of its unit, after an SI prefix.
  std::string_view metric;
  std::string_view unit;
};
constexpr std::array kDivanCounters = {DivanCounter{"item/s", "items_per_second", "items/s"},
                                       DivanCounter{"char/s", "chars_per_second", "chars/s"},
                                       DivanCounter{"Hz", "cycles_per_second", "cycles/s"}};

struct DivanAllocations {
  std::string_view heading;
  std::string_view count_metric;
  std::string_view bytes_metric;
};
// "dealloc:" and "shrink:" are left out: freeing more is no cost.
constexpr std::array kDivanAllocations = {DivanAllocations{"alloc:", "allocations", kAllocatedBytesMetric},
                                          DivanAllocations{"max alloc:", "peak_allocations", "peak_allocated_bytes"},
                                          DivanAllocations{"grow:", "reallocations", "reallocated_bytes"}};

double SiFactor(std::string_view prefix) {
  if (prefix.empty()) return 1;
  const size_t power = std::string_view("KMGTP").find(prefix);
  if (prefix.size() > 1 || power == std::string_view::npos) throw BadValue(prefix, "is no prefix of a unit");
  return std::pow(1000.0, power + 1);
}

}  // namespace

bool HasDivanTable(std::string_view text) { return RE2::PartialMatch({text.data(), text.size()}, DivanHeader()); }

void DivanLines::Read(std::string_view line) {
  std::string root, bar;
  if (RE2::PartialMatch({line.data(), line.size()}, DivanHeader(), &root, &bar)) {
    if (bar != kDivanBar) throw BadValue("divan's table is garbled; capture its output as UTF-8");
    return StartTable(root);
  }
  if (path_.empty()) return;
  const auto depth = TakeDivanBranch(line);
  const auto row = SplitDivanRow(line);
  if (depth && !row) {
    // divan prints the name before it measures, so a panic or the benchmark's own output may follow it.
    EnterNode(*depth, Trim(line.substr(0, line.find("  "))));
    unfinished_ = true;
  } else if (depth && row) {
    std::string_view name = Trim(row->head);
    if (name.ends_with("(ignored)")) name = WithoutLastWord(name);
    if (!row->samples.empty()) name = WithoutLastWord(WithoutLastWord(name));
    EnterNode(*depth, name);
    if (!row->samples.empty()) ReadTime(row->median);
  } else if (row && row->samples.empty()) {
    ReadDetail(row->head, row->median);
  } else if (row && unfinished_) {
    ReadTime(row->median);
  } else if (row) {
    builder_.Warn(fmt::format("divan's row {} has no name that could be read", Quoted(Trim(line))));
  }
}

bool DivanLines::FailUnfinished() {
  if (!std::exchange(unfinished_, false)) return false;
  report_({fmt::format("{}", fmt::join(path_, "::")), kErrorMetric});
  return true;
}

// divan leaves out a heading whose counts are zero. Only another benchmark's shows that they were counted at all.
void DivanLines::EndTable() {
  for (const DivanAllocations& kind : kDivanAllocations) {
    const auto counted = under_heading_.find(kind.heading);
    if (counted == under_heading_.end()) continue;
    for (const std::string& name : table_) {
      if (counted->second.contains(name)) continue;
      report_({name, kind.count_metric, 0, "allocs"});
      report_({name, kind.bytes_metric, 0, "B"});
    }
  }
  under_heading_.clear();
  table_.clear();
  path_.clear();
}

void DivanLines::StartTable(std::string_view root) {
  FailUnfinished();
  EndTable();
  CheckName("scenario", root);
  namesakes_.emplace(builder_);
  path_ = {std::string(root)};
  timed_.clear();
}

void DivanLines::EnterNode(size_t depth, std::string_view name) {
  if (std::exchange(unfinished_, false)) {
    builder_.Warn(fmt::format("{} started, but no result of it could be read", Quoted(path_.back())));
  }
  if (depth > path_.size()) throw BadValue(name, "has no parent in divan's tree");
  path_.resize(depth);
  path_.emplace_back(name);
  CheckName("scenario", fmt::format("{}", fmt::join(path_, "::")));
  timed_.clear();
}

void DivanLines::ReadTime(std::string_view median) {
  unfinished_ = false;
  heading_.clear();
  if (namesakes_) timed_ = namesakes_->Scenario(fmt::format("{}", fmt::join(path_, "::")));
  table_.push_back(timed_);
  const double value = ReadUngroupedNumber(std::string(TakeWord(median)));
  const std::string_view unit = TakeWord(median);
  report_({timed_, kTimeMetric, value, unit == "m" ? "min" : unit});
}

// Counters come first, as rates. Then each heading of the allocation profiler has a count and a size under it.
void DivanLines::ReadDetail(std::string_view first, std::string_view median) {
  if (timed_.empty()) return;
  if (median.empty()) {
    heading_ = Trim(first.substr(std::min(first.find_first_not_of("│ "), first.size())));
    under_heading_[heading_].insert(timed_);
    return;
  }
  const double value = ReadUngroupedNumber(std::string(TakeWord(median)));
  const std::string_view unit = TakeWord(median);
  if (heading_.empty()) {
    for (const DivanCounter& counter : kDivanCounters) {
      if (!unit.ends_with(counter.suffix)) continue;
      const double factor = SiFactor(unit.substr(0, unit.size() - counter.suffix.size()));
      return report_({timed_, counter.metric, value * factor, counter.unit, Direction::kHigher});
    }
    return report_({timed_, "bytes_per_second", value, unit});
  }
  for (const DivanAllocations& kind : kDivanAllocations) {
    if (heading_ != kind.heading) continue;
    report_({timed_, unit.empty() ? kind.count_metric : kind.bytes_metric, value, unit.empty() ? "allocs" : unit});
  }
}

}  // namespace nightjar
