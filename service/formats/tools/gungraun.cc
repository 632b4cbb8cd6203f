#include "formats/tools/gungraun.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "base/text.h"
#include "formats/text/fields.h"
#include "formats/tools/tool_log.h"

namespace nightjar {

bool HasGungraunCounts(std::string_view text) {
  static const RE2 pattern(R"((?m)^[ |] (?:Instructions: +\d+ *(?:\(|$)|\w[^:\n]*: +[\d.]+\|(?:[\d.]+|N/A) +\())");
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

void GungraunLines::Read(std::string_view line) {
  // "file::group::function id:(arguments)". The arguments are left out: versions spell and shorten them differently.
  static const RE2 heading(R"(([\pL\pN_#]+(?:::[\pL\pN_#]+)+)(?:( [\pL\pN_]+)(?:[: ]|$)| |$))");
  if (line.starts_with(' ') || line.starts_with('|')) return ReadIndented(Trim(line.substr(1)));
  if (line.empty()) return;
  re2::StringPiece rest(line.data(), line.size());
  std::string path, id;
  const bool is_path = RE2::Consume(&rest, heading, &path, &id);
  // Arguments may span lines, and the benchmark's own output may follow its heading.
  if (!is_path && name_is_path_ && !has_counts_) return;
  // Nor does "Performance has regressed" end a benchmark: another tool's section may follow.
  if (line.starts_with("Performance")) return;
  EndBenchmark();
  name_ = is_path ? path + id : std::string(Trim(line));
  name_is_path_ = is_path;
}

void GungraunLines::ReadIndented(std::string_view text) {
  static const RE2 section(R"(=+ (\w+) =+)");
  static const RE2 count(R"((\w[^:]*): +([\d.]+|N/A)(?:(\|)\S+)?(?: +\(.*)?)");
  if (name_.empty()) return;
  if (text.starts_with('-')) text.remove_prefix(1);  // A part of the grid.
  const re2::StringPiece piece(text.data(), text.size());
  std::string label, value, bar;
  if (RE2::FullMatch(piece, section, &label)) {
    EndTool();
    tool_ = Lower(label);
    CheckName("tool", tool_);
  } else if (text.starts_with("Comparison with ")) {
    in_comparison_ = true;
  } else if (in_comparison_) {
    return;
  } else if (text.starts_with("## ")) {
    counts_.clear();
  } else if (RE2::FullMatch(piece, count, &label, &value, &bar) && label != "Baselines") {
    // Old versions print no bar. Then only their first count tells them from any other output.
    if (bar.empty() && !has_counts_ && label != "Instructions") return;
    has_counts_ = is_gungraun_ = true;
    if (value != "N/A") counts_.push_back({label, ReadUngroupedNumber(value)});
  } else if (!tool_.empty() && text.find(" bytes in ") != std::string_view::npos) {
    builder_.Warn(
        fmt::format("this version's lines of {} are not read; use a later iai-callgrind, or gungraun", tool_));
  }
}

void GungraunLines::EndTool() {
  if (!counts_.empty()) CheckName("scenario", name_);
  for (const Count& count : counts_) Report(count);
  if (!counts_.empty()) is_first_tool_ = false;
  counts_.clear();
  in_comparison_ = false;
}

void GungraunLines::EndProgram() {
  EndBenchmark();
  is_gungraun_ = false;
}

void GungraunLines::EndBenchmark() {
  // No error, as any line of output may look like a heading. cargo itself says when a program has failed.
  if (is_gungraun_ && name_is_path_ && !has_counts_) {
    builder_.Warn(fmt::format("{} started, but no result of it could be read", Quoted(name_)));
  }
  EndTool();
  name_.clear();
  tool_.clear();
  name_is_path_ = has_counts_ = false;
  is_first_tool_ = true;
}

void GungraunLines::Report(const Count& count) const {
  static const RE2 with_unit(R"((.*) \[(\w+)\])");  // As in perf's "task-clock [ms]".
  std::string label = count.label;
  std::string unit;
  RE2::FullMatch(count.label, with_unit, &label, &unit);
  const std::string words = fmt::format("{}", fmt::join(WordsOf(label), "_"));
  if (is_first_tool_ && words == "instructions") return report_({name_, words, count.value, "instructions"});
  if (is_first_tool_ && words == "estimated_cycles") return report_({name_, words, count.value, "cycles"});
  // A count of cache hits rises with more work and with a better cache alike, so most of the rest have no direction.
  if (words.ends_with("_bytes")) unit = "B";
  const bool is_cost = words.ends_with("_blocks") || words == "errors";
  const std::string metric = fmt::format("{}.{}", tool_.empty() ? "callgrind" : tool_, words);
  report_({name_, metric, count.value, unit, is_cost ? Direction::kLower : Direction::kUnknown});
}

}  // namespace nightjar
