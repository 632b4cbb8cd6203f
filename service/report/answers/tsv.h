#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/assess/assessment.h"
#include "analysis/judge/row.h"
#include "report/answers/pull_groups.h"

namespace nightjar {

// Appends tab-separated lines. What is absent is blank, and text cannot become a spreadsheet's formula.
class TsvWriter {
 public:
  // Writes the header, given as names between spaces.
  TsvWriter(std::string& out, std::string_view header);
  // For lines that name series. If the catalog has testbeds, a last column holds that of each line's series.
  TsvWriter(std::string& out, std::string_view header, const Catalog& catalog);

  void SetCompact(bool compact) { compact_ = compact; }

  TsvWriter& Text(std::string_view text);
  TsvWriter& Number(std::optional<double> number);
  TsvWriter& Numbers(const std::vector<PrNumber>& numbers);
  // Lists that the lines of a window's PRs share. A long one, or in a compact table any, stands only in its first cell,
  // as "group-0: 12 13 14", with the line's own PR. Later cells say "group-0".
  TsvWriter& OtherPulls(const Assessment& assessment, const Others& others);
  TsvWriter& LikelyPulls(const Assessment& assessment);
  TsvWriter& SeriesName(const Series& series);
  // The cells of kRowColumns.
  TsvWriter& RowCells(const Row& row, const Series& series);
  // The same cells for a failure counter, whose value stands under post.
  TsvWriter& FailureCells(const Failure& failure, const Series& series);
  TsvWriter& Pull(std::optional<PrNumber> number);
  // Ends the line with the cells of kConclusionColumns.
  void EndWithConclusion(const Assessment& assessment);

  // Fills the line up with blank cells.
  void EndLine();

 private:
  TsvWriter& Cell(std::string_view text);
  bool StandsOnce(size_t pulls) const;
  TsvWriter& GroupCell(size_t index);

  std::string& out_;
  bool compact_ = false;
  PullGroups groups_;
  size_t groups_listed_ = 0;
  bool ends_with_testbed_ = false;
  std::string testbed_;  // Of the line that is being written.
  size_t columns_ = 0;   // Without that one.
  size_t written_ = 0;
};

inline const std::string kRowColumns = "scenario backend metric pre post delta_pct delta_abs band status notes";

inline const std::string kConclusionColumns = "blame shared_with acknowledged_on next_step alarm cleared";

}  // namespace nightjar
