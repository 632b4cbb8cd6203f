#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/text/results_builder.h"
#include "formats/tools/cargo_finding.h"

namespace nightjar {

bool HasGungraunCounts(std::string_view text);

// Picks the counts of gungraun, or of its forerunners iai-callgrind and iai, out of the lines of a cargo log:
//
//     sums::ints::add small:10
//       Instructions:        1800|1700     (+5.88235%) [+1.05882x]
//
// The count before the bar is this run's.
class GungraunLines {
 public:
  // `builder` only takes warnings.
  GungraunLines(ResultsBuilder& builder, ReportFinding report) : builder_(builder), report_(std::move(report)) {}

  void Read(std::string_view line);

  // Reports the counts that are held back. Call it at the end of a program's output.
  void EndProgram();

 private:
  struct Count {
    std::string label;
    double value = 0;
  };

  void ReadIndented(std::string_view text);
  void EndTool();
  void EndBenchmark();
  void Report(const Count& count) const;

  ResultsBuilder& builder_;
  ReportFinding report_;
  std::string name_;
  std::string tool_;           // The Valgrind tool whose section this is, if the log says.
  std::vector<Count> counts_;  // Of the tool's last part. Where threads or processes have parts, that is their total.
  bool name_is_path_ = false;  // Then later lines only continue its description.
  bool has_counts_ = false;    // The benchmark has.
  bool is_gungraun_ = false;   // The program has shown counts.
  bool is_first_tool_ = true;
  bool in_comparison_ = false;  // With another benchmark, whose counts follow.
};

}  // namespace nightjar
